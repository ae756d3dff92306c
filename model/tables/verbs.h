#pragma once

// What a step of a run can be. The API calls have a table of their own too, in calls.h.

#include "model/tables/faults.h"

namespace probate {

// clang-format off
enum class Verb {
  Start, Reconcile, Await, Loop,
  Get, GetLive, GetMetadata, List, ListLive, ListMetadata,
  Create, Update, UpdateStatus, Patch, PatchStatus, Apply, JsonPatch, Delete, DeleteCollection,
  BeginDelete, Send, Shuffle, Reorder,
  Deliver, DeliverTerminating, Expire, Relist,
  Examine, StripOwners, Unblock, Decide, Collect, FinishForeground, Orphan, FinishOrphan, Purge, FinishNamespace,
  DecideEarly, BeginCollect, FallBehind, CatchUp, BeginPurge, CleanUp, BeginCleanUp, FinishDefinition,
  ProtectClaim, ReleaseClaim, ObservedChange,
  Restart, Rewind, Resync, Launch, Stop, Elect, LoseLease, Exit, PassDeadline,
  Miss, Pause, Crash,
};
// clang-format on

/// Who takes a step.
enum class Role {
  Controller,
  /// A user or a script.
  Actor,
  /// The process that controllers run in, with its caches.
  Process,
  Collector,
  NamespaceController,
  ClaimProtection,
  /// It deletes the objects of a CustomResourceDefinition that is being deleted.
  DefinitionController,
  /// It makes deadlines pass.
  Clock,
};

/// What passes between whoever takes a step and the API server.
enum class Traffic { None, Write, Read, CachedRead, Event };

struct VerbInfo {
  Verb key;
  /// Saved traces hold it, so it must not change.
  std::string_view name;
  /// What a story calls the step, before the name of its object.
  std::string_view word;
  Traffic traffic = Traffic::None;
  /// Nothing for the steps of controllers and actors.
  std::optional<Role> by;
  bool deletes = false;
  /// The budget that it spends, and whether its process starts again.
  std::optional<Fault> fault;
  bool crashes = false;
  /// False if only a real cluster shows it.
  bool isModelled = true;
};

inline constexpr auto verbTable = std::to_array<VerbInfo>({
    {Verb::Start, "start", "start"},
    {Verb::Reconcile, "reconcile", "reconcile"},
    {Verb::Get, "get", "get", Traffic::Read},
    {Verb::GetLive, "getLive", "getLive", Traffic::Read},
    {Verb::GetMetadata, "getMetadata", "getMetadata", Traffic::Read},
    {Verb::List, "list", "list", Traffic::Read},
    {Verb::ListLive, "listLive", "listLive", Traffic::Read},
    {Verb::ListMetadata, "listMetadata", "listMetadata", Traffic::Read},
    {Verb::Create, "create", "create", Traffic::Write},
    {Verb::Update, "update", "update", Traffic::Write},
    {Verb::UpdateStatus, "updateStatus", "updateStatus", Traffic::Write},
    {Verb::Patch, "patch", "patch", Traffic::Write},
    {Verb::PatchStatus, "patchStatus", "patchStatus", Traffic::Write},
    {Verb::Apply, "apply", "apply", Traffic::Write},
    {Verb::JsonPatch, "jsonPatch", "jsonPatch", Traffic::Write},
    {Verb::Delete, "delete", "delete", Traffic::Write, {}, true},
    {Verb::DeleteCollection, "deleteCollection", "deletecollection", Traffic::Write, {}, true, {}, false, false},
    {Verb::Await, "await", "await"},
    {Verb::Loop, "loop", "loop"},
    // These come before a call, and change how it goes.
    {Verb::BeginDelete, "beginDelete", "begin to delete", Traffic::None, {}, false, Fault::Races},
    {Verb::Send, "send", "send a write to", Traffic::None, {}, false, Fault::LateWrites},
    {Verb::Shuffle, "shuffle", "list starts with", Traffic::None, {}, false, Fault::Shuffles},
    {Verb::Reorder, "reorder", "list goes on with"},

    {Verb::Deliver, "deliver", "cache sees", Traffic::Event, Role::Process},
    {Verb::DeliverTerminating, "deliverTerminating", "cache sees", Traffic::Event, Role::Process},
    {Verb::Expire, "expire", "lose the watch of", Traffic::None, Role::Process, false, Fault::Relists},
    {Verb::Relist, "relist", "cache lists", Traffic::Event, Role::Process},

    {Verb::Examine, "examine", "examine", Traffic::Read, Role::Collector},
    {Verb::StripOwners, "stripOwners", "patch", Traffic::Write, Role::Collector},
    {Verb::Unblock, "unblock", "patch", Traffic::Write, Role::Collector},
    {Verb::Decide, "decide", "examine", Traffic::Read, Role::Collector},
    {Verb::Collect, "collect", "delete", Traffic::Write, Role::Collector, true},
    {Verb::FinishForeground, "finishForeground", "patch", Traffic::Write, Role::Collector},
    {Verb::Orphan, "orphan", "patch", Traffic::Write, Role::Collector},
    {Verb::FinishOrphan, "finishOrphan", "patch", Traffic::Write, Role::Collector},
    {Verb::DecideEarly, "decideEarly", "examine", Traffic::Read, Role::Collector, false, Fault::Races},
    {Verb::BeginCollect, "beginCollect", "begin to delete", Traffic::None, Role::Collector, false, Fault::Races},
    {Verb::FallBehind, "fallBehind", "fall behind on", Traffic::None, Role::Collector, false, Fault::CollectorLag},
    {Verb::CatchUp, "catchUp", "catch up on", Traffic::Event, Role::Collector},
    {Verb::BeginPurge, "beginPurge", "begin to delete", Traffic::None, Role::NamespaceController, false, Fault::Races},
    {Verb::Purge, "purge", "delete", Traffic::Write, Role::NamespaceController, true},
    {Verb::FinishNamespace, "finishNamespace", "finalize", Traffic::Write, Role::NamespaceController},
    {Verb::BeginCleanUp, "beginCleanUp", "begin to delete", Traffic::None, Role::DefinitionController, false,
     Fault::Races},
    {Verb::CleanUp, "cleanUp", "delete", Traffic::Write, Role::DefinitionController, true},
    {Verb::FinishDefinition, "finishDefinition", "patch", Traffic::Write, Role::DefinitionController},
    {Verb::ProtectClaim, "protectClaim", "patch", Traffic::Write, Role::ClaimProtection},
    {Verb::ReleaseClaim, "releaseClaim", "patch", Traffic::Write, Role::ClaimProtection},
    // A write of the control plane that is known only by its result.
    {Verb::ObservedChange, "observedChange", "change", Traffic::Write, Role::Collector, false, {}, false, false},

    {Verb::Restart, "restart", "restart", Traffic::None, Role::Process, false, Fault::Restarts, true},
    {Verb::Rewind, "rewind", "rewind", Traffic::None, Role::Process, false, Fault::Rewinds, true},
    {Verb::Resync, "resync", "resync", Traffic::None, Role::Process, false, Fault::Resyncs},
    {Verb::Launch, "launch", "start", Traffic::None, Role::Process},
    {Verb::Stop, "stop", "stop", Traffic::None, Role::Process, false, {}, true},
    {Verb::Elect, "elect", "take the lease", Traffic::None, Role::Process},
    {Verb::LoseLease, "loseLease", "lose the lease", Traffic::None, Role::Process, false, Fault::LostLeases},
    {Verb::Exit, "exit", "exit", Traffic::None, Role::Process, false, {}, true},
    {Verb::PassDeadline, "passDeadline", "pass", Traffic::None, Role::Clock},

    // A test of a binary sees which events a cache is not given, but not which read that makes stale.
    {Verb::Miss, "miss", "cache misses", Traffic::Event, Role::Process, false, {}, false, false},
    {Verb::Pause, "pause", "pause", Traffic::None, Role::Process, false, {}, false, false},
    {Verb::Crash, "crash", "crash", Traffic::None, Role::Process, false, {}, true, false},
});

constexpr const VerbInfo& infoOf(Verb verb) { return rowOf(verbTable, verb); }
constexpr std::string_view nameOf(Verb verb) { return infoOf(verb).name; }

/// "get password", or "restart" for a step that has no object.
inline std::string actionText(Verb verb, const std::string& object) {
  return std::string(infoOf(verb).word) + (object.empty() ? "" : " ") + object;
}

/// These two are of the API calls of controllers and actors.
constexpr bool isRead(Verb verb) { return !infoOf(verb).by && infoOf(verb).traffic == Traffic::Read; }
constexpr bool isWrite(Verb verb) { return !infoOf(verb).by && infoOf(verb).traffic == Traffic::Write; }
constexpr bool isControlPlanes(Verb verb) {
  return infoOf(verb).by && infoOf(verb).by != Role::Process && infoOf(verb).by != Role::Clock;
}

/// The first half of a delete that other steps then come between (R1).
constexpr bool beginsDelete(Verb verb) { return infoOf(verb).fault == Fault::Races && verb != Verb::DecideEarly; }

/// An `errors` fault: the request is lost, or it takes effect and its reply is lost.
enum class Loss { None, Request, Reply };

/// The budget that a step spends, if it is a fault.
constexpr std::optional<Fault> faultOf(Verb verb, Loss loss) {
  return loss == Loss::None ? infoOf(verb).fault : Fault::Errors;
}

}  // namespace probate
