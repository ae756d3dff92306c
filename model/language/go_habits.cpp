#include "model/language/go_habits.h"

#include <fmt/core.h>

#include <array>
#include <span>

namespace probate {
namespace {

struct Habit {
  std::string_view words;
  std::string_view hint;
};

constexpr auto wordHabits = std::to_array<Habit>({
    {"ctx context", "there is no context in a model: leave it out, as in get(req)"},
    {"ctrl reconcile Result",
     "a reconcile returns only an error: 'return nil', 'return err', 'return Requeue' or 'return RequeueAfter'"},
    {"test add remove", "this is an operation of a JSON Patch: write jsonPatch(o, test(i, f), remove(i))"},
    {"r client", "calls need no client: write get(name), create(o), update(o), delete(o) or ignoreNotFound(err)"},
    {"controllerutil", "these are methods of a copy: o.addFinalizer(f), o.removeFinalizer(f), o.setController(owner)"},
    {"errors apierrors apierrs k8serrors kerrors IsNotFound isNotFound", "compare the error itself: err == NotFound"},
    {"fmt", "errors carry no text: return err itself, or Failed for one of the controller's own"},
    {"log logger klog", "a model has no log: leave the line out"},
    {"time",
     "a model has no durations: 'return RequeueAfter' polls, and 'deadline NAME' declares a time that will pass"},
    {"panic", "write 'assert false' for a line that must not be reached"},
    {"make", "declare an empty list as 'var names: []string', and add to it with append(names, x)"},
    {"slices", "write 'x in LIST', deepEqual(a, b), or a loop with append"},
    {"maps", "write o.labels = other.labels, o.labels == other.labels, or 'for k in other.labels { ... }'"},
    {"reflect equality apiequality DeepEqual", "write deepEqual(a, b), or deepEqual(a.status, b.status)"},
    {"CreateOrPatch", "write createOrPatch(o, func() error { ... })"},
    {"StrategicMergeFrom", "write patch(o, from: before, strategic: true)"},
    {"WithEventFilter withEventFilter", "write 'eventFilter COND'"},
    {"WatchesMetadata OnlyMetadata", "write 'watches Kind metadata -> NAMES' or 'owns Kind metadata'"},
    {"NeedLeaderElection needLeaderElection", "write 'everyReplica' for a controller that runs without the lease"},
    {"replicas leaderElection cache uncached readsOwnWrites",
     "this goes in the controller's process: process NAME { replicas 2; leaderElection }"},
    {"range", "write 'for x in LIST { ... }'"},
    {"switch case", "write 'switch x { case a, b: ... default: ... }', with its '{' on the same line"},
    {"fallthrough", "a case cannot fall through: list both values in one case, or call a function from both"},
    {"defer", "write 'defer f(x)' or 'defer func() { ... }()'"},
    {"go", "there are no goroutines: declare an actor, or give the controller more workers"},
    {"while", "write 'for COND { ... }'"},
    {"type struct", "declare a resource as 'kind Name { spec.field: bool }'"},
    {"package", "a model has no package clause"},
    {"null None", "write nil"},
    {"&", "there are no pointers: a copy is passed like one already, so leave out the '&'; for 'and', write &&"},
    {"and or not", "write &&, || and !"},
    {"*", "there are no pointers: a copy is passed like one already, so leave out the '*'"},
    {"++ +=", "write x = x + 1"},
    {"-- -=", "write x = x - 1"},
    {"/", "there is no division; comments start with //"},
    {"#", "comments start with //"},
    {"|", "write || for 'or'"},
    {"' ` \u201C \u201D \u2018 \u2019", "strings take straight double quotes: \"text\""},
});

constexpr auto memberHabits = std::to_array<Habit>({
    {"DeletionTimestamp deletionTimestamp GetDeletionTimestamp", "write o.terminating"},
    {"metadata ObjectMeta", "metadata sits on the object itself: o.uid, o.terminating, o.labels[\"k\"]"},
    {"finalizers Finalizers GetFinalizers ContainsFinalizer containsFinalizer",
     "use o.hasFinalizer(f), o.addFinalizer(f) and o.removeFinalizer(f)"},
    {"ownerReferences OwnerReferences GetOwnerReferences",
     "use o.owners, o.ownedBy(x), o.controller and o.addOwner(owner)"},
    {"Name NamespacedName", "req is a name already, and a copy's name is o.ref; o.name is the string"},
    {"resourceVersion ResourceVersion",
     "versions are implicit: update and 'lock: true' check them, and o.copyTo(o.ref) gives a copy with none, to "
     "create"},
    {"GenerateName generateName", "declare 'object keys[3]: Secret \"ns/key-{}\" generated', and create new(keys)"},
    {"CreationTimestamp creationTimestamp GetCreationTimestamp", "write a.olderThan(b)"},
    {"Labels GetLabels SetLabels", "write o.labels[\"k\"], o.labels = other.labels or o.labels = nil"},
    {"Annotations GetAnnotations SetAnnotations",
     "write o.annotations[\"k\"], o.annotations = other.annotations or o.annotations = nil"},
    {"Type", "a Secret has .type"},
    {"Generation", "write .generation"},
    {"Items items", "list(Kind) returns the items themselves"},
});

std::string hintFrom(std::span<const Habit> habits, std::string_view word) {
  const std::string padded = fmt::format(" {} ", word);
  for (const Habit& habit : habits) {
    if (fmt::format(" {} ", habit.words).find(padded) != std::string::npos) return std::string(habit.hint);
  }
  return "";
}

}  // namespace

std::string goHabitHint(std::string_view word) { return hintFrom(wordHabits, word); }

std::string goMemberHint(std::string_view member) { return hintFrom(memberHabits, member); }

}  // namespace probate
