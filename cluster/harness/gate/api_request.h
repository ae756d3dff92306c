#pragma once

#include "base/json_input.h"
#include "cluster/harness/http/message.h"
#include "model/tables/verbs.h"

namespace probate::harness {

/// What must be unchanged for a write to be accepted. Each is stricter than the last.
enum class Precondition { None, Uid, Version };

/// What a request asks of the API server.
struct ApiRequest {
  /// The resource is empty for a path such as /version.
  std::string group;
  std::string resource;
  std::string space;
  /// For a create, from its body. A name that is yet to be generated is its prefix and "*".
  std::string name;
  std::string subresource;
  Verb verb = Verb::GetLive;
  bool isWatch = false;
  std::map<std::string, std::string> parameters;
  Precondition precondition = Precondition::None;

  [[nodiscard]] std::string parameter(const std::string& key) const {
    return parameters.contains(key) ? parameters.at(key) : "";
  }
  /// A list that fills a cache, or a later page of any list.
  [[nodiscard]] bool isInformersList() const;
  /// It has nothing to do with what is on trial, and holding it would do harm: a Lease, an Event, discovery, a review.
  [[nodiscard]] bool isHousekeeping() const;
  /// It would make the API server connect to a node or a Pod.
  [[nodiscard]] bool needsKubelet() const;
};

ApiRequest parseRequest(const HttpRequest& request);

/// The name in a body and, if it is a Secret's, its `data` and `stringData`, whether it is JSON or protobuf.
Json outlineOfBody(const std::string& body, bool isSecret);

/// The request as the gate passes it on. It asks for JSON, which clients of protobuf understand too.
HttpRequest forwardedForm(HttpRequest request);

/// Whether an object meets a watch's namespace and its label and field selectors.
bool selects(const ApiRequest& watch, const Json& object);

}  // namespace probate::harness
