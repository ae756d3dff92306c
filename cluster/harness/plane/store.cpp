#include "cluster/harness/plane/store.h"

#include "base/base64.h"
#include "base/diagnostic.h"
#include "base/json_access.h"

namespace probate::harness {
namespace {

constexpr std::string_view leasePrefix = "/registry/leases/";

/// What the API server keeps about itself goes on through every run.
bool isServersOwn(const std::string& key, const Stored& object) {
  const bool isAutomatic =
      object && (!memberAt(*object, {"metadata", "labels", "kube-aggregator.kubernetes.io/automanaged"}).is_null() ||
                 textAt(*object, {"metadata", "annotations", "apf.kubernetes.io/autoupdate-spec"}) == "true");
  return isAutomatic || !key.starts_with("/registry/") || key.starts_with("/registry/masterleases/") ||
         key.starts_with("/registry/leases/kube-system/apiserver-") || key == "/registry/servicecidrs/kubernetes";
}

Stored storedIn(const Json& entry) {
  Json object = Json::parse(fromBase64(textAt(entry, {"value"})).value_or(""), nullptr, false);
  return textAt(object, {"metadata", "uid"}).empty() ? nullptr : std::make_shared<const Json>(std::move(object));
}

}  // namespace

GroupKind kindIn(const Json& objectOrReference) {
  const std::string apiVersion = textAt(objectOrReference, {"apiVersion"});
  const std::size_t slash = apiVersion.find('/');
  return {textAt(objectOrReference, {"kind"}), slash == std::string::npos ? "" : apiVersion.substr(0, slash)};
}

ObjectKey keyOf(const Json& object) {
  return {textAt(object, {"metadata", "namespace"}), textAt(object, {"metadata", "name"}), kindIn(object)};
}

std::string uidOf(const Stored& object) { return object ? textAt(*object, {"metadata", "uid"}) : ""; }

bool isBeingDeleted(const Stored& object) {
  return object && !memberAt(*object, {"metadata", "deletionTimestamp"}).is_null();
}

std::vector<std::string> finalizersOf(const Stored& object) {
  std::vector<std::string> names;
  if (!object) return names;
  for (const Json& name : memberAt(*object, {"metadata", "finalizers"})) names.push_back(textAt(name, {}));
  return names;
}

bool hasFinalizer(const Stored& object, std::string_view name) {
  const std::vector<std::string> all = finalizersOf(object);
  return std::count(all.begin(), all.end(), name) > 0;
}

Store::Store(EventLoop& loop, int etcdPort) : loop_(loop), etcd_(loop, etcdPort) {
  // A range from the zero byte to the zero byte is that of all keys.
  const std::string zero = toBase64({'\0'});
  revision_ = std::stoll(textAt(call("kv/range", {{"key", zero}}), {"header", "revision"}));
  const Json request = {{"key", zero}, {"range_end", zero}, {"start_revision", revision_ + 1}, {"prev_kv", true}};
  watch_ = etcd_.send({"POST", "/v3/watch", Json{{"create_request", request}}.dump()});
  loop.afterEachTurn([this] {
    for (const std::string& line : watch_->takeLines()) {
      const Json message = Json::parse(line, nullptr, false);
      for (const Json& event : memberAt(message, {"result", "events"})) take(event);
    }
  });
}

Json Store::call(const std::string& method, const Json& request) {
  const HttpReply reply = etcd_.call({"POST", "/v3/" + method, request.dump()});
  if (!reply.isSuccess()) throw InternalError("etcd answers " + method + " with " + std::to_string(reply.status));
  return Json::parse(reply.body);
}

void Store::take(const Json& event) {
  revision_ = std::stoll(textAt(event, {"kv", "mod_revision"}));
  const std::string key = fromBase64(textAt(event, {"kv", "key"})).value_or("");
  const Json& previous = memberAt(event, {"prev_kv"});
  Change change{.revision = revision_, .before = storedIn(previous), .after = storedIn(memberAt(event, {"kv"}))};
  if (isServersOwn(key, change.after ? change.after : change.before)) return;
  const auto value = previous.is_null() ? std::nullopt : std::optional(textAt(previous, {"value"}));
  atFirst_.try_emplace(key, value);
  atMark_.try_emplace(key, value);
  if (key.starts_with("/registry/events/") || key.starts_with(leasePrefix)) return;
  if (!change.before && !change.after) return;
  change.key = keyOf(change.after ? *change.after : *change.before);
  if (change.after) {
    objects_[change.key] = change.after;
  } else {
    objects_.erase(change.key);
  }
  changes_.push_back(std::move(change));
}

void Store::sync() {
  const Revision now = std::stoll(textAt(call("kv/range", {{"key", toBase64("-")}}), {"header", "revision"}));
  if (!loop_.runUntil([&] { return revision_ >= now; }, std::chrono::minutes(1)))
    throw InternalError("the watch on etcd has stopped");
}

Stored Store::find(const ObjectKey& key) const {
  const auto found = objects_.find(key);
  return found == objects_.end() ? nullptr : found->second;
}

bool Store::hasLeaseIn(const std::string& space) const {
  const std::string prefix = std::string(leasePrefix) + space + "/";
  const auto next = atMark_.lower_bound(prefix);
  return next != atMark_.end() && next->first.starts_with(prefix);
}

void Store::mark() {
  sync();
  marked_ = objects_;
  atMark_.clear();
}

void Store::restore(const Values& values) {
  constexpr std::size_t mostInTransaction = 100;
  std::vector<Json> batches;
  for (const auto& [key, value] : values) {
    if (batches.empty() || batches.back().size() == mostInTransaction) batches.push_back(Json::array());
    batches.back().push_back(value ? Json{{"request_put", {{"key", toBase64(key)}, {"value", *value}}}}
                                   : Json{{"request_delete_range", {{"key", toBase64(key)}}}});
  }
  for (const Json& batch : batches) call("kv/txn", {{"success", batch}});
  // The watch gives the events of one transaction together.
  if (!batches.empty()) sync();
}

bool Store::undo() {
  sync();
  const bool isWhole = marked_ && std::all_of(marked_->begin(), marked_->end(), [this](const auto& entry) {
                         return uidOf(find(entry.first)) == uidOf(entry.second) && !isBeingDeleted(find(entry.first));
                       });
  changes_.clear();
  restore(Values(isWhole ? atMark_ : atFirst_));
  atMark_.clear();
  if (!isWhole) {
    atFirst_.clear();
    marked_.reset();
  }
  return isWhole;
}

void Store::dropLeases(const std::set<ObjectKey>& leases) {
  Values absent;
  for (const ObjectKey& key : leases) absent[std::string(leasePrefix) + key.space + "/" + key.name];
  restore(absent);
}

}  // namespace probate::harness
