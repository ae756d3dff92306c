#pragma once

#include "cluster/client/api_client.h"
#include "cluster/sandbox/sandbox_object.h"
#include "model/tables/api_values.h"

namespace probate {

struct SandboxReply {
  /// "Ok", or the reason of the server's Status.
  std::string reason;
  /// If it succeeds, though not always for a delete that removes the object.
  std::optional<SandboxObject> object;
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
/// id. Every write goes through here, and one to an address outside is an InternalError.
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
  [[nodiscard]] Address address(const std::string& kind, const std::string& space, const std::string& name,
                                bool isOptedInto = false) const;
  [[nodiscard]] Address namespaceAddress(const std::string& space) const { return address("Namespace", "", space); }

  /// Defines the kind of this address, with its scope, unless it is predeclared.
  void defineKind(const Address& example);
  /// Creates an object that the server has no reason to refuse.
  SandboxObject establish(const Address& address, const SandboxObject& object = {});

  SandboxReply get(const Address& address);
  /// The objects of the address's kind in its namespace, by name.
  std::map<std::string, SandboxObject> list(const Address& where, const std::map<std::string, std::string>& labels);
  SandboxReply create(const Address& address, const SandboxObject& object);
  SandboxReply update(const Address& address, const SandboxObject& object, bool status);
  /// The merge patch between two copies. A lock is the version of `from`.
  SandboxReply patch(const Address& address, SandboxObject object, SandboxObject from, bool lock, bool status);
  /// With force. The object's UID, if it has one, is a precondition.
  SandboxReply apply(const Address& address, const SandboxObject& object, const std::string& manager);
  /// Of the finalizers, by a client that has this copy. An empty `uid` is not tested.
  SandboxReply jsonPatch(const Address& address, const SandboxObject& copy, const std::vector<FinalizerEdit>& edits,
                         const std::string& uid);
  SandboxReply remove(const Address& address, const DeleteRequest& options = {});

 private:
  [[nodiscard]] Json bodyOf(const Address& address, SandboxObject object) const;
  SandboxReply exchange(const Address& address, HttpRequest request);

  ApiClient& client_;
  std::string id_;
};

}  // namespace probate
