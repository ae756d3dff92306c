#pragma once

// What the API server really holds. One watch on etcd gives every change to every kind in one order, and its revisions
// are the objects' resourceVersions. Writing to etcd also undoes a run in one request, whatever finalizers and webhooks
// would have to say.

#include <optional>
#include <set>

#include "base/json_input.h"
#include "cluster/harness/http/http_client.h"
#include "counterexamples/story/object.h"

namespace probate::harness {

using Revision = std::int64_t;

/// An object as it is stored, or null.
using Stored = std::shared_ptr<const Json>;

struct Change {
  Revision revision = 0;
  ObjectKey key;
  Stored before;
  Stored after;
};

ObjectKey keyOf(const Json& object);
GroupKind kindIn(const Json& objectOrReference);
std::string uidOf(const Stored& object);
bool isBeingDeleted(const Stored& object);
std::vector<std::string> finalizersOf(const Stored& object);
bool hasFinalizer(const Stored& object, std::string_view name);

class Store {
 public:
  /// It follows the changes from now on, other than those to Events and Leases.
  Store(EventLoop& loop, int etcdPort);

  /// Waits for all that has happened so far.
  void sync();
  [[nodiscard]] Revision revision() const { return revision_; }
  /// Since the last undo.
  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
  /// Without the objects that Kubernetes starts with, unless they have changed.
  [[nodiscard]] const std::map<ObjectKey, Stored>& objects() const { return objects_; }
  [[nodiscard]] Stored find(const ObjectKey& key) const;
  [[nodiscard]] bool hasLeaseIn(const std::string& space) const;

  /// Makes the present the state that `undo` returns to.
  void mark();
  /// Returns to the mark, unless an object of that time has been deleted, since its UID must never come back. Then it
  /// returns to where it began, and returns false.
  bool undo();
  /// As if they had run out.
  void dropLeases(const std::set<ObjectKey>& leases);

 private:
  /// By etcd's key, a value in base64, or nothing for a key that is absent.
  using Values = std::map<std::string, std::optional<std::string>>;

  Json call(const std::string& method, const Json& request);
  void take(const Json& event);
  void restore(const Values& values);

  EventLoop& loop_;
  HttpClient etcd_;
  std::unique_ptr<HttpClient::Exchange> watch_;
  Revision revision_ = 0;
  std::vector<Change> changes_;
  std::map<ObjectKey, Stored> objects_;
  Values atFirst_;
  Values atMark_;
  std::optional<std::map<ObjectKey, Stored>> marked_;
};

}  // namespace probate::harness
