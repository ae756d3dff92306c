#pragma once

// What an expression is. The forms come in groups, so that the checker and the lowering can each hand a group to one
// function, whose switch the compiler checks. `text` and `number` are members of the Expression.

#include <type_traits>
#include <variant>

#include "model/tables/api_values.h"
#include "model/tables/verbs.h"

namespace probate {

// The parser makes these three groups.

enum class Form {
  /// An optional argument that was left out.
  Omitted,
  // The checker replaces these four. `text` is the name.
  Identifier,
  Member,
  Call,
  MethodCall,
  /// Any value but a string or list, held in `number`.
  Constant,
  String,
  List,
  Map,
  Maybe,
  /// `func() error { ... }`. `number` says which of the model's literals.
  FunctionLiteral,
  Try,
};

/// An operator that does not always evaluate all its operands.
enum class Connective { Conditional, Implies, Or, And };

// clang-format off
enum class Operator {
  Not, Negate, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, In, Range, Add, Subtract, Multiply,
  Remainder, Element,
};

// The checker makes the rest.

/// What a name stands for. `number` says which one. Memory is a controller's variable, as each replica has it.
enum class Referent { Local, Option, Constant, Variable, Memory, Object, KindNames, Budget, Idle, FunctionCall };

/// LiveState and OfKind are conversions that the checker inserts: to the object's live state, and to a narrower kind.
enum class NameRead { LiveState, OfKind, Index, Namespace, NameText };

/// A Field's `number` says which. As values, Labels and Annotations are the lists of their keys.
enum class CopyRead {
  NameOf, Exists, Terminating, Uid, Controller, HasOwners, Field, Label, Annotation, HasFinalizer, OwnedBy, Generation,
  FinalizerIndex, DeepCopy, CopyTo, Labels, Annotations, Owners, OlderThan,
};

enum class CopyChange {
  AddFinalizer, RemoveFinalizer, ClearFinalizers, AddOwner, RemoveOwner, ClearOwners, SetController,
};
// clang-format on

/// The `number` of a NewGenerated is its object declaration, of a DeepEqual its Compared, of a TimerFor its deadline's
/// variable, and of a Running its process.
enum class BuiltIn { New, NewGenerated, IgnoreNotFound, OneOf, Len, Append, DeepEqual, UidText, TimerFor, Running };

/// What of two values `deepEqual` looks at.
enum class Compared { Whole, Metadata, Spec, Status, Entries };

/// `number` is the local that it binds.
enum class Quantifier { All, Any, Count };

/// The `number` of a By is its agent.
enum class StepPredicate { Old, By, Created, Deleted, Gone };

/// A function that stands for a helper of client-go or controller-runtime, or for what a user does to a process, whose
/// index is then its `number`.
enum class Helper { RetryOnConflict, CreateOrUpdate, CreateOrPatch, Enqueue, Fresh, Named, Start, Stop };

/// A Verb is an API call, with every operand in the order of its signature. A JSON Patch's last operand is a List of
/// ListOperations.
using AnyForm = std::variant<Form, Connective, Operator, Referent, NameRead, CopyRead, CopyChange, BuiltIn, Quantifier,
                             StepPredicate, Helper, Verb, ListOperation>;

template <typename Group>
requires std::is_enum_v<Group>
constexpr bool operator==(const AnyForm& form, Group member) {
  return std::holds_alternative<Group>(form) && std::get<Group>(form) == member;
}

}  // namespace probate
