#include "model/kubernetes/catalog.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace probate {

Strings::Strings() {
  for (const char* text : {"", "orphan", "foregroundDeletion"}) intern(text);
}

int Strings::intern(const std::string& text) {
  const auto [entry, added] = numbers_.try_emplace(text, static_cast<int>(texts_.size()));
  if (added) texts_.push_back(text);
  return entry->second;
}

Name Catalog::add(ObjectInfo object) {
  objects.push_back(std::move(object));
  const auto name = static_cast<Name>(objects.size());
  kinds[objects.back().kind].objects.push_back(name);
  return name;
}

std::vector<Name> Catalog::names(int kind) const {
  if (kind != anyKind) return kinds[kind].objects;
  std::vector<Name> all(objects.size());
  std::iota(all.begin(), all.end(), 1);
  return all;
}

std::vector<Name> Catalog::namesAmong(const ValueSet& values, int kind) const {
  std::vector<Name> found = names(kind);
  std::erase_if(found, [&](Name name) { return !values.contains(name); });
  return found;
}

Name Catalog::find(const std::string& kind, const std::string& space, const std::string& name) const {
  for (const Name candidate : names()) {
    if (object(candidate).name == name && object(candidate).space == space && kindOf(candidate).name == kind)
      return candidate;
  }
  return 0;
}

int Catalog::fieldOf(Name name, const std::string& path) const {
  const std::vector<int>& own = kindOf(name).fields;
  return *std::find_if(own.begin(), own.end(), [&](int field) { return fields[field].path == path; });
}

Name Catalog::namespaceOf(Name name) const {
  return kindOf(name).external ? 0 : find("Namespace", "", object(name).space);
}

bool Catalog::mayOwn(Name owner, Name dependent) const {
  return object(owner).space.empty() || object(owner).space == object(dependent).space;
}

std::string Catalog::describe(Name name) const {
  const ObjectInfo& info = object(name);
  return kindOf(name).name + " " + (info.space.empty() ? "" : info.space + "/") + info.name;
}

}  // namespace probate
