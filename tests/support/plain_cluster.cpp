#include "tests/support/plain_cluster.h"

#include <algorithm>

namespace probate::test {
namespace {

bool hasTwoControllers(const PlainContents& contents) {
  return std::count_if(contents.owners.begin(), contents.owners.end(),
                       [](const auto& owner) { return owner.second.isController; }) > 1;
}

}  // namespace

int PlainContents::finalizerIndex(const std::string& finalizer) const {
  const auto found = std::find(finalizers.begin(), finalizers.end(), finalizer);
  return found == finalizers.end() ? -1 : static_cast<int>(found - finalizers.begin());
}

PlainObject PlainCluster::get(int name) const { return stored_.contains(name) ? stored_.at(name) : PlainObject{name}; }

ErrorCode PlainCluster::create(PlainObject& object) {
  if (object.uid != 0 || hasTwoControllers(object.contents)) return ErrorCode::Invalid;
  const PlainObject created{.name = object.name, .uid = unique(), .version = unique(), .contents = object.contents};
  if (denies && denies(EventType::Created, created, created)) return ErrorCode::Forbidden;
  if (stored_.contains(object.name)) return ErrorCode::AlreadyExists;
  object = created;
  store(object);
  return ErrorCode::None;
}

ErrorCode PlainCluster::update(PlainObject& object) {
  const PlainObject stored = get(object.name);
  if (stored.uid == 0) return ErrorCode::NotFound;
  if (object.uid == 0) return ErrorCode::Invalid;
  if (object.version != stored.version) return ErrorCode::Conflict;
  const std::vector<std::string>& finalizers = object.contents.finalizers;
  const bool addsFinalizer = std::any_of(finalizers.begin(), finalizers.end(), [&](const std::string& finalizer) {
    return stored.contents.finalizerIndex(finalizer) < 0;
  });
  if ((stored.terminating && addsFinalizer) || hasTwoControllers(object.contents)) return ErrorCode::Invalid;
  if (denies(EventType::Updated, object, stored)) return ErrorCode::Forbidden;
  if (object.contents != stored.contents) object.version = unique();
  store(object);
  return ErrorCode::None;
}

ErrorCode PlainCluster::remove(int name) {
  PlainObject object = get(name);
  if (object.uid == 0) return ErrorCode::NotFound;
  if (denies(EventType::Deleted, object, object)) return ErrorCode::Forbidden;
  if (!object.terminating) object.version = unique();
  object.terminating = true;
  store(object);
  return ErrorCode::None;
}

void PlainCluster::store(const PlainObject& object) {
  stored_[object.name] = object;
  if (object.terminating && object.contents.finalizers.empty()) stored_.erase(object.name);
}

}  // namespace probate::test
