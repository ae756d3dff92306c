#include "model/lowering/reads.h"

#include "model/kubernetes/metadata.h"

namespace probate {
namespace {

/// A cache that keeps to some namespaces does not say NotFound of another (C13).
Expr failsOutside(const LoweredModel& lowered, int process, Verb verb, int kind, Expr space, Expr otherwise) {
  return choose(lowered.cachesSpace(lowered.cachesOf(process, verb), kind, space), otherwise,
                codeOf(ErrorCode::Failed));
}

int spaceOf(const Catalog& catalog, Name name) { return catalog.strings.numberOf(catalog.object(name).space); }

}  // namespace

Reply replyToGet(const LoweredModel& lowered, int process, Verb verb, Name name) {
  const int kind = lowered.catalog().object(name).kind;
  const bool isCached = lowered.readsCache(process, verb, kind);
  Reply reply = isCached ? lowered.caches->get(lowered.cachesOf(process, verb), name) : lowered.plane.server.get(name);
  if (isCached) reply.error = failsOutside(lowered, process, verb, kind, spaceOf(lowered.catalog(), name), reply.error);
  if (readsMetadataOnly(verb)) reply.object = withoutFields(reply.object);
  return reply;
}

Reply replyToList(const LoweredModel& lowered, int process, const Call& list) {
  if (!lowered.readsCache(process, list.verb, list.kind)) return lowered.plane.server.list(list.kind);
  return {failsOutside(lowered, process, list.verb, list.kind, list.arguments.space, codeOf(ErrorCode::None))};
}

Value listedPart(const LoweredModel& lowered, int process, const Call& list, Name name, Expr succeeded) {
  const Record object = replyToGet(lowered, process, list.verb, name).object;
  Expr isListed = succeeded && object.exists() &&
                  (lowered.catalog().kindOf(name).clusterScoped || equal(list.arguments.space, 0) ||
                   equal(list.arguments.space, spaceOf(lowered.catalog(), name)));
  for (const auto& [key, value] : list.arguments.labels)
    isListed = isListed && equal(keyed(object, Part::Label, key), value);
  return {.record = choose(isListed, object, Record{}), .present = isListed};
}

}  // namespace probate
