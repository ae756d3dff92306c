#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace probate {

enum class TypeTag { Void, Nil, Bool, Int, String, Uid, Error, Event, Policy, Ref, Copy, List, Tuple };

/// The kind of a name or copy that may be of several kinds.
inline constexpr int anyKind = -1;

struct Type {
  TypeTag tag = TypeTag::Void;
  int kind = anyKind;
  /// For a declared `int(a..b)`, its place in Model::ranges.
  int range = -1;
  /// A list's element type, or a tuple's members.
  std::vector<Type> elements;

  [[nodiscard]] bool is(TypeTag other) const { return tag == other; }
  [[nodiscard]] bool isObject() const { return is(TypeTag::Ref) || is(TypeTag::Copy); }
  [[nodiscard]] bool holdsCopies() const {
    return is(TypeTag::Copy) || (is(TypeTag::List) && elements[0].holdsCopies());
  }
};

inline Type refTo(int kind) { return {TypeTag::Ref, kind}; }
inline Type copyOf(int kind) { return {TypeTag::Copy, kind}; }
inline Type listOf(const Type& element) { return {.tag = TypeTag::List, .elements = {element}}; }

/// No results are Void, one is itself, and several are a Tuple.
Type resultType(const std::vector<Type>& results);
std::vector<Type> resultsOf(const Type& type);

/// The type that holds the values of both, if there is one.
std::optional<Type> commonType(const Type& a, const Type& b);

enum class ErrorCode {
  None,
  NotFound,
  AlreadyExists,
  Conflict,
  Invalid,
  Forbidden,
  Unavailable,
  Failed,
  Requeue,
  Terminal
};
inline constexpr auto errorNames =
    std::to_array<std::string_view>({"nil", "NotFound", "AlreadyExists", "Conflict", "Invalid", "Forbidden",
                                     "Unavailable", "Failed", "Requeue", "Terminal"});

enum class EventType { Created, Updated, Deleted };
inline constexpr auto eventNames = std::to_array<std::string_view>({"Created", "Updated", "Deleted"});

enum class Policy { Default, Background, Foreground, Orphan };
inline constexpr auto policyNames = std::to_array<std::string_view>({"nil", "Background", "Foreground", "Orphan"});

/// In the order in which `needs` tries to do without them.
enum class Fault { Rewinds, Resyncs, Restarts, Errors, Lag };
inline constexpr auto faultNames = std::to_array<std::string_view>({"rewinds", "resyncs", "restarts", "errors", "lag"});
inline constexpr auto allFaults =
    std::to_array({Fault::Rewinds, Fault::Resyncs, Fault::Restarts, Fault::Errors, Fault::Lag});

inline std::string_view nameOf(Fault fault) { return faultNames.at(static_cast<std::size_t>(fault)); }
std::optional<Fault> faultNamed(std::string_view name);

}  // namespace probate
