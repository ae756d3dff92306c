#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "model/kubernetes/control_plane.h"
#include "model/kubernetes/late_writes.h"
#include "model/kubernetes/work_queue.h"
#include "model/lowering/mapping.h"
#include "model/lowering/storage.h"

namespace probate {

struct Thread;

/// An actor, or a controller in one replica.
struct Agent {
  const AgentDeclaration& declaration;
  /// The index of its declaration, which is its own unless it is of a later replica.
  int number = 0;
  /// With its replica, if there are several.
  std::string name;
  /// A controller has a process and a queue; an actor has one thread.
  int process = -1;
  std::optional<WorkQueue> queue;
  int thread = noThread;
  /// The finalizers that it may remove.
  std::set<int> finalizers;
  /// A controller's memory.
  std::vector<Expr> memory;
  /// Where its own variables are in LoweredModel::variables, by their declarations.
  std::map<int, int> variables;
  /// By the index of the watch and the name of the event's object.
  std::map<std::pair<int, Name>, Mapping> mappings;

  [[nodiscard]] int variableFor(int declared) const {
    return variables.contains(declared) ? variables.at(declared) : declared;
  }
};

/// Something that a model has only so much of. A run that needs more ends, and proves nothing.
struct Scarcity {
  SourceLine line;
  /// To follow "a run needs".
  std::string need;
  std::string advice;

  bool operator==(const Scarcity&) const = default;
};

/// Where an actor's thread stays once it has reached its end.
inline constexpr int finishedPosition = 1;

/// One variant of a model, lowered: its transition system, and which of its variables stands for what.
struct LoweredModel {
  /// Makes the variables of everything but the threads' locals. `lower` does the rest.
  LoweredModel(Design resolved, Vocabulary known);
  LoweredModel(const LoweredModel&) = delete;
  LoweredModel& operator=(const LoweredModel&) = delete;
  ~LoweredModel() = default;

  [[nodiscard]] const Catalog& catalog() const { return design.catalog; }
  [[nodiscard]] const Record& live(Name name) const { return plane.store.live(name); }
  /// Whether a call by a controller of this process, or with -1 by an actor, is answered from a cache.
  [[nodiscard]] bool readsCache(int process, Verb verb, int kind) const {
    return process >= 0 && usesCache(verb) && !catalog().kinds[kind].external && !uncached.contains({process, kind});
  }
  /// The process whose caches answer such a read.
  [[nodiscard]] int cachesOf(int process, Verb verb) const {
    return readsMetadataOnly(verb) ? processes[process].metadata : process;
  }
  /// Whether a process's cache of the kind has this namespace. "" stands for all that it has.
  [[nodiscard]] Expr cachesSpace(int process, int kind, Expr space) const;
  /// A number above zero for `ranOut`.
  int numberOf(const Scarcity& scarcity);
  /// Whether a `shuffles` fault can change the order of an agent's list (R5).
  [[nodiscard]] bool canShuffle(int agent, Verb verb, int kind) const;
  Storage storage(QualifiedName prefix, int thread) {
    return {design, transitions.system, plane.store, std::move(prefix), thread};
  }

  Design design;
  /// What the state has room for, and what the code has turned out to need.
  Vocabulary vocabulary;
  Vocabulary needed;
  Transitions transitions;
  ControlPlane plane;
  LateWrites lateWrites;
  std::vector<Process> processes;
  std::vector<Agent> agents;
  std::unique_ptr<Caches> caches;
  /// By process and kind: what is read from the server, and the namespaces that a cache keeps to.
  std::set<std::pair<int, int>> uncached;
  std::map<std::pair<int, int>, std::vector<int>> cachedSpaces;
  /// By the declaration of a process, whether an actor wants it to run.
  std::vector<Expr> isWanted;
  /// Each `var` of the model, and then those of later replicas.
  std::vector<Value> variables;
  /// For each of those, its declaration and the agent whose memory it is, or noAgent.
  std::vector<std::pair<int, int>> variableOrigins;
  /// Zero, or which of the scarcities has ended the run, counting from 1.
  Expr ranOut;
  std::vector<Scarcity> scarcities;
  Expr idle;
  /// The owners that `belongsTo` gives.
  std::map<Name, std::vector<Name>> intendedOwners;
  /// The code that the commands were made from, which tells a story where a run could have gone.
  std::shared_ptr<const std::vector<Thread>> threads;
  /// The lines that have code in this variant.
  std::set<SourceLine> codeLines;
  /// The lines at which a setController in an object's block changes nothing.
  std::set<SourceLine> refusedControllers;
};

}  // namespace probate
