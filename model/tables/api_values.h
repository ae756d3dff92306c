#pragma once

// Values of the Kubernetes API that a model can name. A state holds them as their `codeOf`, and the first enumerator
// of each is the zero value.

#include "base/table.h"

namespace probate {

// clang-format off
enum class ErrorCode {
  None, NotFound, AlreadyExists, Conflict, Invalid, Forbidden, Unavailable, Failed, Requeue, Terminal, RequeueAfter
};
// clang-format on
inline constexpr auto errorTable = std::to_array<Named<ErrorCode>>({{ErrorCode::None, "nil"},
                                                                    {ErrorCode::NotFound, "NotFound"},
                                                                    {ErrorCode::AlreadyExists, "AlreadyExists"},
                                                                    {ErrorCode::Conflict, "Conflict"},
                                                                    {ErrorCode::Invalid, "Invalid"},
                                                                    {ErrorCode::Forbidden, "Forbidden"},
                                                                    {ErrorCode::Unavailable, "Unavailable"},
                                                                    {ErrorCode::Failed, "Failed"},
                                                                    {ErrorCode::Requeue, "Requeue"},
                                                                    {ErrorCode::Terminal, "Terminal"},
                                                                    {ErrorCode::RequeueAfter, "RequeueAfter"}});
constexpr std::string_view nameOf(ErrorCode code) { return rowOf(errorTable, code).name; }
/// A state holds `RequeueAfter(d)` as a code above all others, from which the deadline's index follows.
constexpr int codeOfTimerFor(int deadline) { return codeOf(ErrorCode::RequeueAfter) + 1 + deadline; }
constexpr ErrorCode errorWithCode(int code) {
  return code < codeOfTimerFor(0) ? static_cast<ErrorCode>(code) : ErrorCode::RequeueAfter;
}
/// Of a reconcile's result.
constexpr bool isFailure(ErrorCode code) {
  return code != ErrorCode::None && code != ErrorCode::Requeue && code != ErrorCode::RequeueAfter;
}

enum class EventType { Created, Updated, Deleted };
inline constexpr auto eventTable = std::to_array<Named<EventType>>(
    {{EventType::Created, "Created"}, {EventType::Updated, "Updated"}, {EventType::Deleted, "Deleted"}});

enum class Policy { Default, Background, Foreground, Orphan };
inline constexpr auto policyTable = std::to_array<Named<Policy>>({{Policy::Default, "nil"},
                                                                  {Policy::Background, "Background"},
                                                                  {Policy::Foreground, "Foreground"},
                                                                  {Policy::Orphan, "Orphan"}});
constexpr std::string_view nameOf(Policy policy) { return rowOf(policyTable, policy).name; }

/// An operation of a JSON Patch on the list of finalizers.
enum class ListOperation { Test, TestAll, Remove, Add };
inline constexpr auto listOperationTable = std::to_array<Named<ListOperation>>({{ListOperation::Test, "test"},
                                                                                {ListOperation::TestAll, "testAll"},
                                                                                {ListOperation::Remove, "remove"},
                                                                                {ListOperation::Add, "add"}});

struct FinalizerEdit {
  ListOperation kind = ListOperation::Test;
  int index = 0;
  std::string finalizer;
};

}  // namespace probate
