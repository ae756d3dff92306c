#include "model/lowering/processes.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/input_limits.h"
#include "model/lowering/translator.h"

namespace probate {
namespace {

const ProcessDeclaration& declarationOf(const LoweredModel& lowered, const Process& process) {
  return lowered.design.model.processes[process.declaration];
}

bool elects(const Process& process) {
  return process.leads != process.isRunning && process.metadataOf == Process::none;
}

bool shareALease(const LoweredModel& lowered, const Process& a, const Process& b) {
  const std::string& lease = declarationOf(lowered, a).lease.text;
  return elects(a) && elects(b) &&
         (a.declaration == b.declaration || (!lease.empty() && lease == declarationOf(lowered, b).lease.text));
}

Expr addFlag(LoweredModel& lowered, const std::string& name, bool initial) {
  const Expr flag = lowered.transitions.addFlag(name);
  lowered.transitions.system.variables.back().initial = initial ? 1 : 0;
  return flag;
}

int countReplicas(Design& design, const ProcessDeclaration& declared) {
  const int count = declared.replicas.given() ? Translator(design).scalar(declared.replicas).constant() : 1;
  if (count < 1 || count > limits::replicas) {
    design.model.sources.fail(
        declared.replicas.where,
        fmt::format("a process has from 1 to the limit of {} replicas, not {}", limits::replicas, count),
        count == 0 ? "write 'stopped' for one that an actor starts later" : "");
  }
  return count;
}

void addReplicas(LoweredModel& lowered, int index) {
  Design& design = lowered.design;
  const ProcessDeclaration& declared = design.model.processes[index];
  Process like{.line = declared.name.where.line,
               .declaration = index,
               .readsOwnWrites = isSwitchedOn(design, declared.readsOwnWrites),
               .hasSelectors = !declared.caches.empty()};
  bool worksAsStandby = false;
  for (const AgentDeclaration& agent : design.model.agents) {
    if (agent.processIndex != index) continue;
    like.isReliable = agent.isReliable;
    worksAsStandby = worksAsStandby || agent.isOnEveryReplica;
    for (const Watch& watch : agent.watches) like.mapsByReading = like.mapsByReading || watch.mapping.acts;
  }
  const bool startsRunning = !isSwitchedOn(design, declared.isStopped);
  const bool varies = declared.isStartedOrStopped || !startsRunning;
  lowered.isWanted.push_back(varies ? addFlag(lowered, declared.name.text + ".wanted", startsRunning) : 1);
  const int count = countReplicas(design, declared);
  for (int replica = 0; replica < count; ++replica) {
    Process& process = lowered.processes.emplace_back(like);
    process.name = count == 1 ? declared.name.text : fmt::format("{}[{}]", declared.name.text, replica);
    if (varies) process.isRunning = addFlag(lowered, process.name + ".running", startsRunning);
    process.leads = process.isWatching = process.isRunning;
    if (!isSwitchedOn(design, declared.elects)) continue;
    process.leads = addFlag(lowered, process.name + ".leads", false);
    if (lowered.plane.faults.allows(Fault::LostLeases) && !process.isReliable)
      process.isDeposed = addFlag(lowered, process.name + ".deposed", false);
    // Informers start with the first controller that needs them.
    if (!worksAsStandby) process.isWatching = process.leads || process.isDeposed;
  }
}

/// Replicas are alike, so where only they compete, the first may as well have won already.
void chooseFirstLeaders(LoweredModel& lowered) {
  std::vector<Variable>& variables = lowered.transitions.system.variables;
  const auto startsRunning = [&](const Process& each) {
    return each.isRunning.isTrue() || variables[each.isRunning.variable()].initial != 0;
  };
  for (const Process& process : lowered.processes) {
    const bool hasRival = std::any_of(lowered.processes.begin(), lowered.processes.end(), [&](const Process& other) {
      return shareALease(lowered, process, other) && startsRunning(other) &&
             (other.declaration != process.declaration || &other < &process);
    });
    if (elects(process) && startsRunning(process) && !hasRival) variables[process.leads.variable()].initial = 1;
  }
}

void addMetadataCaches(LoweredModel& lowered) {
  const std::vector<KindInfo>& kinds = lowered.catalog().kinds;
  if (std::none_of(kinds.begin(), kinds.end(), [](const KindInfo& kind) { return kind.isReadAsMetadata; })) return;
  const auto count = static_cast<int>(lowered.processes.size());
  for (int index = 0; index < count; ++index) {
    Process caches = lowered.processes[index];
    caches.name += " (metadata)";
    caches.metadataOf = index;
    lowered.processes[index].metadata = count + index;
    lowered.processes.push_back(std::move(caches));
  }
}

void configureCaches(LoweredModel& lowered, int process) {
  const ProcessDeclaration& declared = declarationOf(lowered, lowered.processes[process]);
  for (const UncachedKind& uncached : declared.uncached) {
    if (isSwitchedOn(lowered.design, uncached.condition)) lowered.uncached.emplace(process, uncached.kind);
  }
  for (int kind = 0; kind < std::ssize(lowered.catalog().kinds); ++kind) {
    const CacheDeclaration* clause = cacheClauseOf(lowered, process, kind);
    for (const CacheDeclaration& each : declared.caches) {
      if (each.kind == anyKind && (clause == nullptr || clause->namespaces.empty())) clause = &each;
    }
    if (clause == nullptr || lowered.catalog().kinds[kind].clusterScoped) continue;
    for (const Expression& spaces : clause->namespaces) {
      for (const Value& space : Translator(lowered.design).oneOrMany(spaces))
        lowered.cachedSpaces[{process, kind}].push_back(space.scalar.constant());
    }
  }
}

}  // namespace

void addProcesses(LoweredModel& lowered) {
  for (int index = 0; index < std::ssize(lowered.design.model.processes); ++index) addReplicas(lowered, index);
  chooseFirstLeaders(lowered);
  addMetadataCaches(lowered);
  for (int process = 0; process < std::ssize(lowered.processes); ++process) configureCaches(lowered, process);
}

const CacheDeclaration* cacheClauseOf(const LoweredModel& lowered, int process, int kind) {
  const bool isMetadata = lowered.processes[process].metadataOf != Process::none;
  const CacheDeclaration* found = nullptr;
  for (const CacheDeclaration& each : declarationOf(lowered, lowered.processes[process]).caches) {
    if (each.kind == kind && (each.isMetadataOnly ? isMetadata : found == nullptr)) found = &each;
  }
  return found;
}

Expr isSelected(LoweredModel& lowered, int process, Name name, const Record& object) {
  const ObjectInfo& info = lowered.catalog().object(name);
  const Expr isInSpace = lowered.cachesSpace(process, info.kind, lowered.catalog().strings.numberOf(info.space));
  const CacheDeclaration* clause = cacheClauseOf(lowered, process, info.kind);
  if (clause == nullptr || !clause->selector.given()) return isInSpace;
  Translator translator(lowered);
  translator.bindEvent({.name = name, .self = copyFrom(object, name, 0)});
  return isInSpace && translator.scalar(clause->selector);
}

Expr isRunning(const LoweredModel& lowered, int declaration) {
  Expr any;
  for (const Process& process : lowered.processes) {
    if (process.declaration == declaration) any = any || process.isRunning;
  }
  return any;
}

Expr canTakeLease(const LoweredModel& lowered, int process) {
  const Process& candidate = lowered.processes[process];
  Expr can = elects(candidate) ? candidate.isRunning && !candidate.isDeposed : 0;
  for (const Process& other : lowered.processes) {
    if (shareALease(lowered, candidate, other)) can = can && !other.leads;
  }
  return can;
}

Expr areProcessesSettled(const LoweredModel& lowered) {
  Expr settled = 1;
  for (int index = 0; index < std::ssize(lowered.processes); ++index) {
    const Process& process = lowered.processes[index];
    settled = settled && equal(process.isRunning, lowered.isWanted[process.declaration]) && !process.isDeposed &&
              !canTakeLease(lowered, index);
  }
  return settled;
}

}  // namespace probate
