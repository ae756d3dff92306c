#pragma once

// The API calls that a model can make. docs/architecture.md says how to add one.

#include "model/tables/verbs.h"

namespace probate {

/// What a call does on the server. Each has a rule in model/kubernetes/api_server.h.
enum class ApiMethod { Get, List, Create, Update, MergePatch, Apply, JsonPatch, Delete };

/// The part of an object that a write is for.
enum class Section { Main, Status };

/// An argument that is given by name.
enum class CallOption { From, Lock, Uid, Policy, Force, Strategic };

inline constexpr auto callOptionTable = std::to_array<Named<CallOption>>({{CallOption::From, "from"},
                                                                          {CallOption::Lock, "lock"},
                                                                          {CallOption::Uid, "uid"},
                                                                          {CallOption::Policy, "policy"},
                                                                          {CallOption::Force, "force"},
                                                                          {CallOption::Strategic, "strategic"}});

struct CallInfo {
  /// A model calls it by the name of this verb.
  Verb key;
  ApiMethod method;
  /// In the order of the checked call's operands, after the object. A list and a JSON Patch have a syntax of their own.
  std::array<std::optional<CallOption>, 4> options{};
  Section section = Section::Main;
  /// Whether a controller's cache answers it.
  bool usesCache = false;
  /// It reads a PartialObjectMetadata, which has a cache of its own.
  bool isMetadataOnly = false;
};

inline constexpr auto callTable = std::to_array<CallInfo>({
    {.key = Verb::Get, .method = ApiMethod::Get, .usesCache = true},
    {Verb::GetLive, ApiMethod::Get},
    {.key = Verb::GetMetadata, .method = ApiMethod::Get, .usesCache = true, .isMetadataOnly = true},
    {.key = Verb::List, .method = ApiMethod::List, .usesCache = true},
    {Verb::ListLive, ApiMethod::List},
    {.key = Verb::ListMetadata, .method = ApiMethod::List, .usesCache = true, .isMetadataOnly = true},
    {Verb::Create, ApiMethod::Create},
    {Verb::Update, ApiMethod::Update},
    {Verb::UpdateStatus, ApiMethod::Update, {}, Section::Status},
    {Verb::Patch, ApiMethod::MergePatch, {CallOption::From, CallOption::Lock, CallOption::Strategic}},
    {Verb::PatchStatus, ApiMethod::MergePatch, {CallOption::From, CallOption::Lock}, Section::Status},
    {Verb::Apply, ApiMethod::Apply, {CallOption::Uid}},
    {Verb::JsonPatch, ApiMethod::JsonPatch, {CallOption::Uid}},
    {Verb::Delete, ApiMethod::Delete, {CallOption::Policy, CallOption::Uid, CallOption::Lock, CallOption::Force}},
});

/// Null if the verb is no call of a model.
constexpr const CallInfo* findCall(Verb verb) {
  for (const CallInfo& call : callTable) {
    if (call.key == verb) return &call;
  }
  return nullptr;
}

constexpr bool isList(Verb verb) { return findCall(verb) != nullptr && findCall(verb)->method == ApiMethod::List; }
constexpr bool usesCache(Verb verb) { return findCall(verb) != nullptr && findCall(verb)->usesCache; }

constexpr bool readsMetadataOnly(Verb verb) { return findCall(verb) != nullptr && findCall(verb)->isMetadataOnly; }

}  // namespace probate
