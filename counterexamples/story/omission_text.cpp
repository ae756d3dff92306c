#include "counterexamples/story/omission_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "counterexamples/story/step_text.h"
#include "model/tables/calls.h"

namespace probate {
namespace {

std::string linesText(const Run& run, const std::vector<Place>& places) {
  constexpr std::size_t most = 3;
  std::vector<std::string> lines;
  for (const Place& place : places) {
    if (lines.size() < most) lines.push_back(place.lineText(run.path));
  }
  return enumerate(lines, "or");
}

/// To follow "would" or "to".
std::string actText(const Omission& omission) {
  const std::string object = omission.object.text();
  switch (omission.act) {
    case Omission::Act::RemoveFinalizer: return fmt::format("take {} off {}", omission.name, object);
    case Omission::Act::Delete: return "delete " + object;
    case Omission::Act::Create: return "create " + object;
    case Omission::Act::Change: return "change " + object;
    case Omission::Act::Adopt: return fmt::format("give {} an owner", object);
    case Omission::Act::Assign: break;
  }
  return "set " + omission.name;
}

std::string missedText(const Run& run, const MissedChange& missed) {
  const RunStep& step = run.steps[missed.step];
  if (missed.reason == MissedChange::Reason::NoEvent) {
    return fmt::format("the later change of {} raises no event", run.variablesAtStart.at(missed.variable).name);
  }
  std::string_view event = step.before ? "change" : "creation";
  if (!step.after || (step.before && step.before->terminating != step.after->terminating)) event = "deletion";
  const std::string change = fmt::format("the {} of {}", event, step.target->text());
  switch (missed.reason) {
    case MissedChange::Reason::Filtered:
      return fmt::format("its filter on {} drops {}", missed.place.lineText(run.path), change);
    case MissedChange::Reason::NotMapped:
      return fmt::format("its watch on {} does not queue it for {}", missed.place.lineText(run.path), change);
    case MissedChange::Reason::LostInRestart: return "the restart loses " + change;
    case MissedChange::Reason::LostInRelist: return "the relist hides " + change;
    case MissedChange::Reason::BeforeStart: return "it was not running at " + change;
    case MissedChange::Reason::Unselected:
      return fmt::format("its cache on {} leaves out {}", missed.place.lineText(run.path), step.target->text());
    case MissedChange::Reason::NotWatched:
    case MissedChange::Reason::NoEvent: break;
  }
  return fmt::format("it has no watch that tells it of {}", change);
}

std::string sequelText(const Run& run, const Omission& omission) {
  if (omission.by.role != Role::Controller) return "";
  switch (omission.sequel) {
    case Omission::Sequel::Repeats: return " Each later reconcile does the same.";
    case Omission::Sequel::RequestIsGone:
      return fmt::format(" After that {} is gone, so no reconcile gets that far again.", omission.request->text());
    case Omission::Sequel::Crash: return " After the restart, nothing queues it again.";
    case Omission::Sequel::BesideThePoint: return "";
    case Omission::Sequel::Sleeps: return " It then waits for its timer.";
    case Omission::Sequel::Nothing: break;
  }
  std::vector<std::string> reasons;
  if (omission.swallowedAt && !omission.givesUp()) {
    reasons.push_back("it returns nil on " + omission.swallowedAt->lineText(run.path));
  } else if (omission.reason != Omission::Reason::NeverRuns) {
    reasons.emplace_back(omission.result == ErrorCode::Terminal ? "a Terminal error is not retried"
                                                                : "it asks for no requeue");
  }
  for (const MissedChange& missed : omission.missed) reasons.push_back(missedText(run, missed));
  if (reasons.empty()) return "";
  if (omission.missed.empty()) reasons.emplace_back("nothing that it has read changes afterwards");
  return fmt::format(" Nothing wakes it{}: {}.", omission.reason == Omission::Reason::NeverRuns ? "" : " again",
                     join(reasons, ", and "));
}

std::string turnText(const Run& run, const Omission& omission) {
  const RunStep& step = run.steps[omission.step.value()];
  const std::string line = omission.turn.place.lineText(run.path);
  if (omission.givesUp()) {
    return fmt::format("gives up: its {} on {} fails with {}, and it returns nil on {}{}", infoOf(step.verb).word,
                       step.place.lineText(run.path), nameOf(step.reply), line,
                       omission.turn.condition.empty() ? "" : ", as " + branchText(omission.turn));
  }
  if (!omission.turn.condition.empty()) {
    std::string reply;
    const bool isOfError = omission.turn.isOnError();
    if (isOfError && omission.innerReturn) reply = ", after the return on " + omission.innerReturn->lineText(run.path);
    if (isOfError && !omission.innerReturn && step.target && !isList(step.verb))
      reply = fmt::format(": its {} of {} {}", infoOf(step.verb).word, step.target->text(),
                          step.reply == ErrorCode::None ? "succeeds" : "gives " + std::string(nameOf(step.reply)));
    if (omission.read && !run.steps[*omission.read].unselected.empty() &&
        (isOfError || isList(run.steps[*omission.read].verb)))
      reply += ", since " + unselectedText(run, run.steps[*omission.read]);
    return fmt::format("turns away on {}, as {}{}", line, branchText(omission.turn), reply);
  }
  if (step.reply != ErrorCode::None && step.place == omission.turn.place)
    return fmt::format("turns away on {}, as its {} gives {}{}", line, infoOf(step.verb).word, nameOf(step.reply),
                       step.unselected.empty() ? "" : ", since " + unselectedText(run, step));
  if (const RunStep* list = omission.read ? &run.steps[*omission.read] : nullptr;
      list != nullptr && isList(list->verb) && list->target->kind == omission.object.kind &&
      std::count(list->listed.begin(), list->listed.end(), omission.object) == 0) {
    if (std::count(list->unselected.begin(), list->unselected.end(), omission.object) > 0)
      return "passes it over, as " + unselectedText(run, *list);
    const bool isMadeLater = std::any_of(list, run.steps.data() + run.steps.size(), [&](const RunStep& each) {
      return each.target == omission.object && !each.before && each.after;
    });
    return fmt::format("passes it over, as its list on {} {}", list->place.lineText(run.path),
                       isMadeLater ? "comes before it is created" : "does not find it");
  }
  if (omission.act == Omission::Act::Create && step.seen && step.target == omission.object)
    return fmt::format("does not, as its {} on {} finds it", infoOf(step.verb).word, step.place.lineText(run.path));
  return "goes another way after " + line;
}

std::string missingFinalizerText(const Run& run, const Omission& omission) {
  if (!omission.finalizerStep) return "";
  const RunStep& step = run.steps[*omission.finalizerStep];
  const std::string line = step.place.lineText(run.path);
  if (omission.finalizer.empty())
    return fmt::format(" No finalizer of its own held that back, and its {} on {} comes too late.",
                       infoOf(step.verb).word, line);
  return fmt::format(" The {} took the finalizer {} off on {}.", participantText(step.by), omission.finalizer, line);
}

std::string effectText(const Run& run, const RunStep& write) {
  const std::string call = fmt::format("its {} on {}", infoOf(write.verb).word, write.place.lineText(run.path));
  if (!write.rules.empty()) return fmt::format("{} refuses {}", rulesText(run, write.rules), call);
  if (write.reply != ErrorCode::None) return fmt::format("{} fails with {}", call, nameOf(write.reply));
  return call + (write.before == write.after ? " changes nothing" : " leaves it on");
}

}  // namespace

std::string branchText(const Branch& branch) { return fmt::format("`{}` is {}", branch.condition, branch.isTrue); }

std::string rulesText(const Run& run, const std::vector<Place>& rules) {
  if (rules.empty()) return "a deny rule";
  const auto reason = run.ruleReasons.find(rules[0].text());
  const bool isExplained = rules.size() == 1 && reason != run.ruleReasons.end();
  return "the deny rule on " + linesText(run, rules) + (isExplained ? " (" + reason->second + ")" : "");
}

std::string unselectedText(const Run& run, const RunStep& read) {
  std::vector<std::string> objects;
  objects.reserve(read.unselected.size());
  for (const ObjectKey& key : read.unselected) objects.push_back(key.text());
  return fmt::format("the cache on {} leaves out {}", read.selector.lineText(run.path), enumerateSome(objects, 3));
}

std::string failureText(const Run& run, const RunStep& step) {
  const std::string text = fmt::format("returns {} on {}", nameOf(step.returned.value()),
                                       step.returnedAt.value_or(step.place).lineText(run.path));
  if (step.reply == step.returned && step.target) {
    return fmt::format("{}, from its {} of {}{}", text, infoOf(step.verb).word, step.target->text(),
                       step.rules.empty() ? "" : ", which " + rulesText(run, step.rules) + " refuses");
  }
  return step.returnedIf ? text + ", as " + branchText(*step.returnedIf) : text;
}

std::string omissionText(const Run& run, const Omission& omission) {
  const std::string act = actText(omission);
  const std::string who = participantText(omission.by);
  const std::string would = fmt::format("The {} would {} on {}", who, act, linesText(run, omission.code));
  const std::string_view last = omission.by.role == Role::Controller ? "its last reconcile" : "it";
  const std::string_view subject =
      omission.sequel == Omission::Sequel::Repeats || omission.sequel == Omission::Sequel::BesideThePoint ? "it" : last;
  switch (omission.reason) {
    case Omission::Reason::CutShort:
      return fmt::format("{}, but the restart cuts its last reconcile short after {}.{}", would,
                         omission.turn.place.lineText(run.path), sequelText(run, omission));
    case Omission::Reason::Stopped: return fmt::format("{}, but its process is not running.", would);
    case Omission::Reason::GoneUnseen:
      return fmt::format("{}, but {} is gone before it has seen it Terminating.{}", would, omission.request->text(),
                         missingFinalizerText(run, omission));
    case Omission::Reason::Busy: {
      const std::optional<ObjectKey>& request = run.steps[omission.step.value()].request;
      return fmt::format("{}, but its worker never ends {}: it comes back to {} for ever.", would,
                         request ? "the reconcile of " + request->text() : "a reconcile",
                         omission.turn.place.lineText(run.path));
    }
    case Omission::Reason::NoCode:
      if (!omission.by.name.empty())
        return fmt::format("The {} lists {} as its own on {}, but has no code to take it off {}.", who, omission.name,
                           omission.turn.place.lineText(run.path), omission.object.text());
      return fmt::format("No controller{} can get to any code that would {}.",
                         omission.act == Omission::Act::RemoveFinalizer ? " or actor" : "", act);
    case Omission::Reason::Denied:
      return fmt::format("The {} tries to {}, and {} refuses that.", who, act, rulesText(run, omission.rules));
    case Omission::Reason::NeverRuns:
      if (omission.by.role != Role::Controller)
        return fmt::format("{}, but it stays on {}.", would, omission.turn.place.lineText(run.path));
      return fmt::format("{}, but it never finishes a reconcile{}.{}", would,
                         omission.request ? " of " + omission.request->text() : "", sequelText(run, omission));
    case Omission::Reason::TurnsAway:
      return fmt::format("{}, but {} {}.{}", would, subject, turnText(run, omission), sequelText(run, omission));
    case Omission::Reason::NotSaved:
      return fmt::format("The {} {} its copy of {} on {}, but does not write that back.{}", who,
                         omission.act == Omission::Act::Adopt ? "adds an owner to" : "takes " + omission.name + " off",
                         omission.object.text(), omission.turn.place.lineText(run.path), sequelText(run, omission));
    case Omission::Reason::NoEffect: break;
  }
  return fmt::format("The {} tries to {}, but {}.{}", who, act, effectText(run, run.steps[omission.step.value()]),
                     sequelText(run, omission));
}

}  // namespace probate
