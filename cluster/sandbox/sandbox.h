#pragma once

#include "cluster/client/api_client.h"
#include "cluster/sandbox/api_paths.h"
#include "model/tables/api_values.h"
#include "model/tables/calls.h"

namespace probate {

struct SandboxReply {
  /// "Ok", or the reason of the server's Status.
  std::string reason;
  /// If it succeeds, though not always for a delete that removes the object.
  std::optional<Object> object;
  /// What was sent, and what the server said if it refused.
  HttpRequest request;
  std::string message;
  /// What a list finds, by name.
  std::map<std::string, Object> items;
};

/// A call's `Arguments` with concrete values. Each method reads only those that it has.
struct SandboxArguments {
  /// What is written, or for a JSON Patch or a delete the caller's copy.
  Object object;
  /// What a merge patch is worked out from.
  Object from;
  /// Whether a version is a precondition: that of `from` in a merge patch, and that of `object` in a delete.
  bool lock = false;
  /// A precondition of an apply, a JSON Patch or a delete.
  std::optional<std::string> uid;
  Policy policy = Policy::Default;
  /// A delete with no grace period.
  bool force = false;
  std::vector<FinalizerEdit> edits;
  /// Who applies.
  std::string manager;
  /// What a list selects. "" is a label that is not set.
  std::map<std::string, std::string> labels;
  bool isStrategic = false;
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

  /// Makes any call of calls.h. A list is of the key's kind in its namespace.
  SandboxReply send(Verb verb, const ObjectKey& key, const SandboxArguments& arguments = {});

 private:
  SandboxReply list(const ObjectKey& key, const SandboxArguments& arguments);
  SandboxReply create(const ObjectKey& key, const Object& object);
  SandboxReply update(const ObjectKey& key, const Object& object, Section section);
  SandboxReply patch(const ObjectKey& key, SandboxArguments arguments, Section section);
  SandboxReply apply(const ObjectKey& key, SandboxArguments arguments);
  SandboxReply jsonPatch(const ObjectKey& key, const SandboxArguments& arguments);
  SandboxReply remove(const ObjectKey& key, const SandboxArguments& arguments);
  [[nodiscard]] Json bodyOf(const ObjectKey& key, Object object) const;
  SandboxReply exchange(const ObjectKey& key, HttpRequest request);

  ApiClient& client_;
  std::string id_;
};

}  // namespace probate
