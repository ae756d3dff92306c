#include "check/ignored.h"

#include "model/lowering/design.h"

namespace probate {

std::vector<std::string> withoutIgnored(const Model& model, const Variant& variant,
                                        std::vector<std::string> properties) {
  std::erase_if(properties, [&](const std::string& name) { return reasonToIgnore(model, variant, name).has_value(); });
  return properties;
}

void addIgnored(const Model& model, const std::vector<std::string>& properties, VariantResult& outcome) {
  for (int index = 0; index < std::ssize(properties); ++index) {
    if (const std::optional<std::string> reason = reasonToIgnore(model, outcome.variant, properties[index]))
      outcome.results.insert(outcome.results.begin() + index,
                             {.property = properties[index], .verdict = Verdict::Ignored, .reason = *reason});
  }
}

}  // namespace probate
