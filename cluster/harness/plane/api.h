#pragma once

#include "cluster/harness/plane/store.h"

namespace probate::harness {

struct Resource {
  GroupKind kind;
  /// The first version in which it is served, such as "apps/v1".
  std::string apiVersion;
  std::string plural;
  bool isNamespaced = false;

  /// With no name it is the path of the collection.
  [[nodiscard]] std::string pathOf(const ObjectKey& key, const std::string& version = "") const;
};

/// Direct calls to the API server, and the kinds that it serves.
class Api {
 public:
  Api(EventLoop& loop, int port) : client_(loop, port) {}

  HttpClient& client() { return client_; }
  HttpReply get(const std::string& path) { return client_.call({"GET", path}); }

  /// Asks the server again.
  void discover();
  /// Null if it is not served.
  [[nodiscard]] const Resource* find(const GroupKind& kind) const;
  [[nodiscard]] const Resource* find(const std::string& group, const std::string& plural) const;

  /// Those of this name, in any group.
  [[nodiscard]] std::vector<Resource> named(const std::string& kind) const;
  /// The key's kind must be served.
  [[nodiscard]] std::string pathOf(const ObjectKey& key, const std::string& apiVersion = "") const;
  [[nodiscard]] HttpRequest creation(const Json& object) const;
  [[nodiscard]] HttpRequest deletion(const ObjectKey& key, const Json& options) const;

 private:
  HttpClient client_;
  std::map<GroupKind, Resource> resources_;
};

HttpRequest jsonRequest(const std::string& method, const std::string& target, const Json& body);

/// The server then refuses a field that it does not know, as it does for kubectl.
HttpRequest strictly(HttpRequest request);
/// A failure as the API server would report it.
HttpReply statusReply(int code, const std::string& reason, const std::string& message);

/// The server's words for a refusal. They can quote what was sent.
std::string refusalIn(const HttpReply& reply);

}  // namespace probate::harness
