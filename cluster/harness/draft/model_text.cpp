#include "cluster/harness/draft/model_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"
#include "reports/formats/style.h"

namespace probate::harness {

std::string commentOf(const std::string& text, const std::string& indent) {
  constexpr std::size_t width = 116;
  std::string lines;
  for (const std::string& line : wrap(printable(text), width - indent.size()))
    lines += fmt::format("{}// {}\n", indent, line);
  return lines;
}

std::string indented(const std::vector<std::string>& lines, const std::string& indent) {
  std::string text;
  for (const std::string& line : lines) text += indent + line + "\n";
  return text;
}

std::vector<std::string> additions(const std::string& object, const Ties& ties,
                                   const std::function<std::string(const ObjectKey&)>& ownerText) {
  std::vector<std::string> lines;
  for (const std::string& each : ties.finalizers) {
    if (!audit::isBuiltInFinalizer(each) || audit::isCollectorsFinalizer(each))
      lines.push_back(fmt::format("{}.addFinalizer({})", object, quote(each)));
  }
  for (const Owner& each : ties.owners)
    lines.push_back(fmt::format("{}.addOwner({}{}{})", object, ownerText(each.key),
                                each.isController ? ", controller: true" : "", each.blocks ? ", block: true" : ""));
  return lines;
}

}  // namespace probate::harness
