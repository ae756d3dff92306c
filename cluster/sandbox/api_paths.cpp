#include "cluster/sandbox/api_paths.h"

#include <algorithm>
#include <cctype>

namespace probate {

std::string apiVersionOf(const GroupKind& kind) { return kind.group.empty() ? "v1" : kind.group + "/v1"; }

std::string pluralOf(const GroupKind& kind) {
  std::string lower = kind.name;
  std::transform(lower.begin(), lower.end(), lower.begin(), [](unsigned char each) { return std::tolower(each); });
  return lower + "s";
}

std::string collectionPath(const ObjectKey& key) {
  return (key.kind.group.empty() ? "/api/" : "/apis/") + apiVersionOf(key.kind) +
         (key.space.empty() ? "" : "/namespaces/" + key.space) + "/" + pluralOf(key.kind);
}

std::string objectPath(const ObjectKey& key) { return collectionPath(key) + "/" + key.name; }

}  // namespace probate
