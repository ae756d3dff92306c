#include "cluster/harness/run/history.h"

#include "base/json_access.h"
#include "base/text.h"
#include "cluster/sandbox/object_json.h"

namespace probate::harness {
namespace {

/// Kubernetes' own suffixes have no vowels. Taking too much for generated does no harm, as steps are numbered too.
bool looksGenerated(std::string_view part) {
  const auto digits = std::count_if(part.begin(), part.end(), [](unsigned char c) { return std::isdigit(c); });
  const bool isHexadecimal = part.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return part.size() >= 4 && (digits > 0 || isHexadecimal || part.find_first_of("aeiou") == std::string_view::npos);
}

}  // namespace

bool Step::isStructural() const {
  return revision != 0 && (!before || !after || isBeingDeleted(before) != isBeingDeleted(after) ||
                           finalizersOf(before) != finalizersOf(after) || referencesOf(before) != referencesOf(after));
}

// What the garbage collector would not clean up is where an operator is most on its own.
int Step::weight() const {
  const Stored& object = after ? after : before;
  const bool isOperatorsCare = object && (referencesOf(object).empty() || !finalizersOf(object).empty());
  if (isStructural()) return (isOperatorsCare ? 0 : 2) + (before ? 1 : 0);
  return (revision != 0 || isRead(verb) ? 2 : 3) + (isOperatorsCare ? 0 : 2);
}

bool Failure::isLike(const Failure& other) const {
  const auto isShared = [&](const ObjectKey& key) {
    return std::any_of(other.culprits.begin(), other.culprits.end(),
                       [&](const ObjectKey& each) { return stableName(each) == stableName(key); });
  };
  return property == other.property && (culprits.empty() || std::any_of(culprits.begin(), culprits.end(), isShared));
}

std::string generatedPrefix(const ObjectKey& key, const Stored& object) {
  const std::string prefix = object ? textAt(*object, {"metadata", "generateName"}) : "";
  // A StatefulSet's Pods have a prefix too, and an ordinal after it.
  return key.name.starts_with(prefix) && key.name.size() == prefix.size() + 5 ? prefix : "";
}

std::string stableName(const ObjectKey& key, const Stored& object) {
  const std::string prefix = generatedPrefix(key, object);
  const std::string name = prefix.empty() ? key.name : prefix + "*";
  std::string text = key.kind.name + (name.empty() ? "" : " ");
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = std::min(name.find_first_of("-.", start), name.size());
    const std::string part = name.substr(start, end - start);
    text += (looksGenerated(part) ? "*" : part) + name.substr(end, 1);
    start = end + 1;
  }
  return text;
}

std::vector<Owner> referencesOf(const Stored& object) {
  return object ? ownerReferencesIn(*object) : std::vector<Owner>();
}

std::vector<std::string> changedPaths(const Json& before, const Json& after) {
  std::set<std::string> paths;
  for (const Json& operation : Json::diff(before, after)) {
    const std::vector<std::string> parts = split(textAt(operation, {"path"}), '/');
    const std::string member = parts.size() > 2 ? parts[2] : "";
    if (parts[1] == "spec" || parts[1] == "status") {
      paths.insert(member.empty() ? parts[1] : parts[1] + "." + member);
    } else if (parts[1] != "metadata") {
      paths.insert(parts[1]);
    } else if (member == "labels" || member == "annotations") {
      paths.insert(member);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace probate::harness
