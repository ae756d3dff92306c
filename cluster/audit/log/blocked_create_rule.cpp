#include "cluster/audit/log/blocked_create_rule.h"

#include <fmt/core.h>

#include "base/text.h"

namespace probate::audit {

BlockedCreates::BlockedCreates(ObjectKey key, const LoggedCall& failed, const Life* terminating)
    : key_(std::move(key)), first_(failed), last_(failed) {
  story_.push_back(failed.told(key_, "AlreadyExists: object is being deleted"));
  if (terminating == nullptr) return;
  terminating->tellDeletion(story_);
  for (const FinalizerEntry& hold : terminating->holds) {
    holders_.push_back(hold.finalizer.name + (hold.added ? " (added by " + hold.added->by() + ")" : ""));
    if (hold.added) story_.push_back(hold.added->told(key_, "adds " + hold.finalizer.name));
  }
}

void BlockedCreates::failsAgain(const LoggedCall& failed) {
  ++failures_;
  isFailing_ = true;
  last_ = failed;
}

void BlockedCreates::succeeds(const LoggedCall& created, const Life* previous) {
  isFailing_ = false;
  if (success_) return;
  success_ = created;
  if (previous != nullptr && !previous->isRemovalIndirect && previous->removed && previous->removed->turn > first_.turn)
    story_.push_back(previous->removed->told(key_, "last finalizer removed, gone"));
  story_.push_back(created.told(key_, "created"));
}

Finding BlockedCreates::finding() const {
  Finding finding{Rule::NoCreateWhileTerminating,
                  "object-is-being-deleted",
                  Severity::Warning,
                  key_,
                  first_.place,
                  fmt::format("{} could not create {} on {}: \"object is being deleted\".", first_.by(), key_.text(),
                              first_.lineText(first_))};
  if (!holders_.empty())
    finding.summary += fmt::format(" The last one of that name was still held by {}.", enumerate(holders_));
  std::vector<Mention> story = story_;
  if (failures_ > 1) {
    finding.summary += fmt::format(" In all, {} of theirs failed so.", counted(failures_, "create"));
    story.push_back(last_.told(key_, "the last such failure"));
  }
  finding.summary += success_ ? fmt::format(" It was created {} later, on {}.",
                                            durationText(std::max(success_->time - first_.time, Duration())),
                                            success_->lineText(first_))
                              : " The log shows none that succeeds.";
  if (success_ && isFailing_) finding.summary += " None has succeeded since the last failure.";
  finding.story = storyOf(inOrderOfEffect(std::move(story)));
  return finding;
}

}  // namespace probate::audit
