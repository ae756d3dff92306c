#pragma once

#include "cluster/client/api_client.h"
#include "cluster/sandbox/api_paths.h"
#include "model/tables/api_values.h"

namespace probate {

struct SandboxReply {
  /// "Ok", or the reason of the server's Status.
  std::string reason;
  /// If it succeeds, though not always for a delete that removes the object.
  std::optional<Object> object;
  /// What was sent, and what the server said if it refused.
  HttpRequest request;
  std::string message;
};

struct DeleteRequest {
  Policy policy = Policy::Default;
  std::optional<std::string> uid;
  std::optional<std::string> version;
  bool force = false;
};

/// The part of a cluster that one run works in: fresh namespaces and an API group, all named and labelled with a random
/// id. Every write goes through here, and one to an object outside is an InternalError.
class Sandbox {
 public:
  Sandbox(ApiClient& client, std::string id) : client_(client), id_(std::move(id)) {}
  static std::string freshId();
  static bool isId(const std::string& text);

  [[nodiscard]] ApiClient& client() const { return client_; }
  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] std::string group() const { return id_ + ".probate.test"; }
  /// The 34 of Kubernetes 1.34.
  int release();

  /// Where an object of a model or a recording goes. Any name is made one that Kubernetes accepts. A Pod or a claim is
  /// a custom resource too, unless it `isOptedInto`.
  [[nodiscard]] ObjectKey keyFor(const std::string& kind, const std::string& space, const std::string& name,
                                 bool isOptedInto = false) const;
  [[nodiscard]] ObjectKey namespaceKey(const std::string& space) const { return keyFor("Namespace", "", space); }

  /// Defines the kind of this key, with its scope, unless it is predeclared.
  void defineKind(const ObjectKey& example);
  /// Creates an object that the server has no reason to refuse.
  Object establish(const ObjectKey& key, const Object& object = {});

  SandboxReply get(const ObjectKey& key);
  /// The objects of the key's kind in its namespace, by name.
  std::map<std::string, Object> list(const ObjectKey& where, const std::map<std::string, std::string>& labels);
  SandboxReply create(const ObjectKey& key, const Object& object);
  SandboxReply update(const ObjectKey& key, const Object& object, bool status);
  /// The merge patch between two copies. A lock is the version of `from`.
  SandboxReply patch(const ObjectKey& key, Object object, Object from, bool lock, bool status);
  /// With force. The object's UID, if it has one, is a precondition.
  SandboxReply apply(const ObjectKey& key, const Object& object, const std::string& manager);
  /// Of the finalizers, by a client that has this copy. An empty `uid` is not tested.
  SandboxReply jsonPatch(const ObjectKey& key, const Object& copy, const std::vector<FinalizerEdit>& edits,
                         const std::string& uid);
  SandboxReply remove(const ObjectKey& key, const DeleteRequest& options = {});

 private:
  [[nodiscard]] Json bodyOf(const ObjectKey& key, Object object) const;
  SandboxReply exchange(const ObjectKey& key, HttpRequest request);

  ApiClient& client_;
  std::string id_;
};

}  // namespace probate
