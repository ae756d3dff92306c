#include "cluster/audit/log/blind_spots.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cluster/audit/data/well_known.h"

namespace probate::audit {

void BlindSpots::take(const Request& request) {
  // A server writes its lines in the order of this time, give or take a moment.
  if (request.ended + std::chrono::seconds(1) < latest_ && lateRequests_++ == 0) firstLate_ = request.place;
  latest_ = std::max(latest_, request.ended);
  if (request.verb == Verb::Get || request.outcome == Request::Outcome::NotFound) return;
  ++writes_;
  showsSecrets_ = showsSecrets_ || request.target.isSecret();
  deletesCustomResource_ = deletesCustomResource_ || (request.deletes() && !isBuiltInGroup(request.target.group));
  if (request.hasOnlyBody && bodiesAlone_++ == 0) firstBodyAlone_ = request.place;
  if (request.object || request.hasOnlyBody || request.isEviction || request.outcome != Request::Outcome::Done) return;
  if (hiddenWrites_++ == 0) firstHidden_ = request.place;
  hiddenResources_.insert(request.target.resource);
}

void BlindSpots::report(const InputLine& log, std::size_t completions, AuditResult& result) const {
  std::vector<Finding>& findings = result.findings;
  if (deletesCustomResource_ && !showsSecrets_) {
    result.warnings.push_back(
        {InputLine{log.path}, fmt::format("no Secret is written in the log, so {} had nothing to check; does the audit "
                                          "policy give Secrets the level None?",
                                          nameOf(Rule::NoOwnedSecretSurvives))});
  }
  constexpr std::size_t mostResources = 8;
  if (writes_ == 0) {
    findings.push_back(
        {Rule::NotChecked,
         "no-writes-logged",
         Severity::Note,
         {},
         log,
         completions == 0
             ? "The log has no event of the stage ResponseComplete, so no rule could be checked. Take that "
               "stage out of the audit policy's omitStages."
             : "The log has no write to a stored object that it names, so no rule could be checked. Save its entries "
               "whole. The audit policy must log create, update, patch, delete and deletecollection at level "
               "RequestResponse."});
  }
  if (lateRequests_ > 0) {
    findings.push_back(
        {Rule::NotChecked,
         "lines-out-of-order",
         Severity::Note,
         {},
         firstLate_,
         fmt::format(
             "The log goes back in time here, too far to be put in order, so {} may have been misjudged or "
             "passed over. If it is several logs joined, name them as separate files, which are merged by time.",
             counted(lateRequests_, "request"))});
  }
  if (bodiesAlone_ > 0) {
    findings.push_back(
        {Rule::NotChecked,
         "results-not-logged",
         Severity::Note,
         {},
         firstBodyAlone_,
         fmt::format(
             "The log has level Request for {} of its {}, so those were judged by what they asked for. That misses "
             "what a webhook changed, the names that the server made up, and whether a patch changed anything. "
             "Level RequestResponse shows those.",
             bodiesAlone_, counted(writes_, "write"))});
  }
  if (hiddenWrites_ == 0) return;
  findings.push_back(
      {Rule::NotChecked,
       "log-level-too-low",
       Severity::Note,
       {},
       firstHidden_,
       fmt::format(
           "The log's level is too low for {} of its {}, those to {}: at Metadata it does not show what "
           "they did. For those objects {} could not be checked, and {} and {} only by guessing. The audit policy "
           "must give them level RequestResponse, which for Secrets puts their values in the log.",
           hiddenWrites_, counted(writes_, "write"),
           enumerateSome({hiddenResources_.begin(), hiddenResources_.end()}, mostResources),
           nameOf(Rule::NoForeignFinalizerRemoved), nameOf(Rule::NoOwnedSecretSurvives), nameOf(Rule::Converges))});
}

}  // namespace probate::audit
