#include "counterexamples/story/object.h"

#include <fmt/core.h>

#include "base/overloaded.h"
#include "base/text.h"

namespace probate {

std::string fieldText(const FieldValue& value) {
  return std::visit(Overloaded{[](const std::string& text) { return quote(text); },
                               [](const SymbolicValue& symbol) { return symbol.text; },
                               [](auto number) { return fmt::format("{}", number); }},
                    value);
}

bool isZero(const FieldValue& value) {
  return std::visit(Overloaded{[](const std::string& text) { return text.empty(); },
                               [](const SymbolicValue& symbol) { return symbol.identity == 0; },
                               [](auto number) { return number == 0; }},
                    value);
}

}  // namespace probate
