#include "cli/evidence_names.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/sha256.h"
#include "base/text.h"

namespace probate {
namespace {

std::string digestOf(const std::string& text) { return "-" + sha256(text).substr(0, 8); }

bool isAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80U; }

/// Turns texts into parts of a name that differ from each other.
class DistinctParts {
 public:
  /// A part that could be taken for an earlier one gets a digest of `identity`. So does any that is not ASCII, since
  /// file systems differ in which such names they take for the same.
  std::string next(const std::string& text, const std::string& identity) {
    std::string part = text;
    std::replace_if(
        part.begin(), part.end(), [](char c) { return isAscii(c) && std::isalnum(c) == 0 && c != '-'; }, '_');
    if (!std::all_of(part.begin(), part.end(), isAscii)) return printable(part) + digestOf(identity);
    std::string folded = part;
    for (char& c : folded) c = static_cast<char>(std::tolower(c));
    return identities_.try_emplace(folded, identity).first->second == identity ? part : part + digestOf(identity);
  }

 private:
  std::map<std::string, std::string> identities_;
};

std::map<std::string, std::string> partsFor(const std::vector<std::string>& texts) {
  DistinctParts distinct;
  std::map<std::string, std::string> parts;
  for (const std::string& text : texts) parts[text] = distinct.next(text, text);
  return parts;
}

}  // namespace

EvidenceNames::EvidenceNames(const std::vector<ModelResult>& models, std::size_t index) {
  DistinctParts stems;
  for (std::size_t each = 0; each <= index; ++each) {
    const std::filesystem::path path = models[each].model.path();
    model_ = stems.next(path.stem(), path.lexically_normal());
  }
  const ModelInfo& model = models[index].model;
  for (const OptionInfo& option : model.options) {
    std::vector<std::string> values;
    values.reserve(option.values.size());
    for (const OptionValue& each : option.values) values.push_back(spell(each.value));
    options_[option.name] = partsFor(values);
  }
  std::vector<std::string> properties = namesIn(builtInPropertyTable);
  for (const DeclaredProperty& property : model.properties) properties.push_back(property.name);
  properties_ = partsFor(properties);
}

std::string EvidenceNames::of(const Variant& variant, const std::string& property) const {
  constexpr std::size_t longest = 200;
  std::string name = model_;
  for (const NamedValue& option : variant.options) name += "." + options_.at(option.name).at(spell(option.value));
  name += "." + properties_.at(property);
  if (name.size() <= longest) return name;
  std::size_t end = longest;
  while (continuesCharacter(name[end])) --end;
  return name.substr(0, end) + digestOf(name);
}

}  // namespace probate
