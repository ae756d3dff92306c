// From an event to the names that it queues, through each controller's predicates and mappings (C3, C4, C14, C16).

#include "model/lowering/mapping.h"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "model/lowering/executor.h"
#include "model/lowering/lowered_model.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

Mapping translateMapping(LoweredModel& lowered, int agent, int index, Name name) {
  const Agent& controller = lowered.agents[agent];
  const Watch& watch = controller.declaration.watches[index];
  const QualifiedName prefix =
      fmt::format("{}.watch[{}].", controller.name, index) + lowered.catalog().labelOf(name) + ".";
  CodeBuilder builder(lowered.storage(prefix, noThread));
  Storage& storage = builder.storage();
  Mapping mapping{.self = storage.copyNamed("self", name, watch.kind).record,
                  .oldSelf = storage.copyNamed("oldSelf", name, watch.kind).record,
                  .type = storage.scalar("event", codesIn(eventTable)),
                  .generationChanged = storage.scalar("generationChanged", ValueSet::boolean())};
  Translator translator(lowered, builder, agent);
  translator.bindEvent({name, mapping.type, mapping.self, mapping.oldSelf, mapping.generationChanged});
  translator.mapping(watch.mapping, [&](const std::vector<Value>& names) {
    for (const Name queued : controller.queue->names()) {
      Expr isReturned;
      for (const Value& each : names) isReturned = isReturned || (each.present && equal(each.scalar, queued));
      const Expr flag = storage.scalar("returns." + lowered.catalog().labelOf(queued), ValueSet::boolean());
      builder.assign(flag, isReturned);
      mapping.results.emplace_back(queued, flag);
    }
  });
  mapping.program = builder.finish(0);
  return mapping;
}

class Handlers {
 public:
  Handlers(LoweredModel& lowered, const Event& event, const PendingUpdate& caches, bool isMetadata)
      : lowered_(lowered), event_(event), caches_(caches), isMetadata_(isMetadata), translator_(lowered) {
    if (isMetadata) {
      event_.self = withoutFields(event.self);
      event_.oldSelf = withoutFields(event.oldSelf);
    }
  }

  void add(const Agent& controller, std::vector<Wake>& wakes) {
    const AgentDeclaration& declared = controller.declaration;
    const int kind = lowered_.catalog().object(event_.name).kind;
    if (declared.kind == kind && !isMetadata_)
      controller.queue->enqueue(wakes, event_.name, passes(declared.eventFilters) && passes(declared.filters));
    for (int index = 0; index < std::ssize(declared.watches); ++index) {
      const Watch& watch = declared.watches[index];
      if (watch.kind != kind || watch.isMetadataOnly != isMetadata_) continue;
      const Expr isPassed =
          passes(declared.eventFilters) && passes({&watch.predicate, watch.predicate.given() ? 1U : 0U});
      if (declared.kind == anyKind) {
        controller.queue->enqueue(wakes, 0, isPassed);
        continue;
      }
      for (const Record* object : {&event_.self, &event_.oldSelf}) {
        if (!watch.mapping.given()) {
          controller.queue->enqueueOwner(wakes, event_.name, *object, watch.everyOwner, isPassed);
          continue;
        }
        for (const Value& name : namesFrom(controller, index, *object))
          controller.queue->enqueue(wakes, name.scalar, isPassed && name.present);
      }
    }
  }

 private:
  Expr passes(std::span<const Expression> predicates) {
    translator_.bindEvent(event_);
    Expr all = 1;
    for (const Expression& predicate : predicates) all = all && translator_.scalar(predicate);
    return all;
  }

  std::vector<Value> namesFrom(const Agent& controller, int index, const Record& object) {
    const auto mapping = controller.mappings.find({index, event_.name});
    if (mapping != controller.mappings.end()) return run(mapping->second, object);
    translator_.bind(SelfLocal, {.record = object});
    return translator_.oneOrMany(controller.declaration.watches[index].mapping);
  }

  std::vector<Value> run(const Mapping& mapping, const Record& object) {
    PendingUpdate start = caches_;
    for (const Expr local : mapping.program.locals) start.set(local, 0);
    start.set(mapping.self, object);
    start.set(mapping.oldSelf, event_.oldSelf);
    start.set(mapping.type, event_.type);
    start.set(mapping.generationChanged, event_.generationChanged);
    const PendingUpdate end =
        execute(mapping.program, 0, start, lowered_.design.model.sources, rewriter_).at(0).pending;
    std::vector<Value> names;
    names.reserve(mapping.results.size());
    for (const auto& [name, flag] : mapping.results) names.push_back({.scalar = name, .present = end.read(flag)});
    return names;
  }

  LoweredModel& lowered_;
  Event event_;
  const PendingUpdate& caches_;
  bool isMetadata_;
  Translator translator_;
  Rewriter rewriter_;
};

}  // namespace

void translateMappings(LoweredModel& lowered) {
  for (int agent = 0; agent < std::ssize(lowered.agents); ++agent) {
    const std::vector<Watch>& watches = lowered.agents[agent].declaration.watches;
    for (int index = 0; index < std::ssize(watches); ++index) {
      for (const Name name :
           watches[index].mapping.acts ? lowered.catalog().names(watches[index].kind) : std::vector<Name>())
        lowered.agents[agent].mappings[{index, name}] = translateMapping(lowered, agent, index, name);
    }
  }
}

std::vector<Wake> wakesOfEvent(LoweredModel& lowered, int process, const Event& event, const PendingUpdate& caches) {
  const int owner = lowered.processes[process].metadataOf;
  Handlers handlers(lowered, event, caches, owner != Process::none);
  std::vector<Wake> wakes;
  for (const Agent& agent : lowered.agents) {
    if (agent.process == (owner == Process::none ? process : owner)) handlers.add(agent, wakes);
  }
  return wakes;
}

}  // namespace probate
