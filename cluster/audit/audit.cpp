#include "cluster/audit/audit.h"

#include <tuple>

#include "cluster/audit/data/well_known.h"
#include "cluster/audit/input/input_file.h"
#include "cluster/audit/log/blind_spots.h"
#include "cluster/audit/log/causal_order.h"
#include "cluster/audit/log/history.h"
#include "cluster/audit/snapshot/survey.h"
#include "cluster/audit/starter/starter_model.h"

namespace probate::audit {
namespace {

/// Each once.
std::vector<std::string_view> inputsOf(const std::vector<std::string>& paths) {
  std::vector<std::string_view> inputs;
  std::set<std::string_view> seen;
  for (const std::string& path : paths) {
    if (seen.insert(path).second) inputs.push_back(path == "-" ? standardInput : std::string_view(path));
  }
  return inputs;
}

/// Gives `take` the requests of all the logs, merged by time, so that rotated logs and those of several servers may
/// come in any order.
template <typename Take>
void readAll(const std::vector<std::string_view>& paths, Intake& intake, Take&& take) {
  std::vector<InputFile> files;
  std::vector<std::optional<Request>> heads;
  std::set<std::pair<Time, std::size_t>> order;
  const auto readOn = [&](std::size_t file) {
    heads[file] = files[file].nextRequest();
    if (heads[file]) order.emplace(heads[file]->ended, file);
  };
  for (const std::string_view path : paths) {
    files.emplace_back(path, intake);
    heads.emplace_back();
    readOn(files.size() - 1);
  }
  while (!order.empty()) {
    const std::size_t file = order.extract(order.begin()).value().second;
    take(std::move(heads[file].value()));
    readOn(file);
  }
  if (intake.dumps.empty() && intake.events == 0) {
    if (intake.warnings.empty()) throw errorAt({paths.front()}, "the file holds no objects and no audit events");
    const Warning& first = intake.warnings.front();
    throw errorAt({first.place.path, first.place.line}, first.message);
  }
}

void warnOfUnusedKinds(const Snapshot& snapshot, const std::vector<std::string>& words,
                       std::vector<Warning>& warnings) {
  std::set<GroupKind> kinds;
  for (Index index = 0; !words.empty() && index < snapshot.size(); ++index) {
    for (const Reference& owner : snapshot[index].owners) kinds.insert(owner.kind);
  }
  for (const std::string& word : words) {
    if (std::none_of(kinds.begin(), kinds.end(), [&](const GroupKind& kind) { return namesKind(word, kind); }))
      warnings.push_back({{}, "--complete " + word + ": no owner reference names that kind"});
  }
}

/// A long log that is there twice tells each story twice.
void dropRepeats(std::vector<Finding>& findings) {
  std::set<std::tuple<ObjectKey, std::string, Time, std::size_t>> told;
  std::erase_if(findings, [&](const Finding& each) {
    if (each.story.steps.empty()) return false;
    std::string steps;
    for (const StoryStep& line : each.story.steps) steps += line.user + line.outcome;
    return !told.emplace(each.object, each.cause, each.story.steps.front().time.value(),
                         std::hash<std::string>()(steps))
                .second;
  });
}

}  // namespace

AuditResult auditFiles(const AuditOptions& options) {
  const std::vector<std::string_view> inputs = inputsOf(options.paths);
  AuditResult result{.paths = {inputs.begin(), inputs.end()}, .failOn = options.failOn};
  Intake intake;
  CausalOrder order;
  BlindSpots blindSpots;
  History history(options.owners, result);
  const auto takeNext = [&] {
    const Request request = order.take();
    blindSpots.take(request);
    history.take(request);
  };
  readAll(inputs, intake, [&](Request&& request) {
    order.add(std::move(request));
    if (order.isFull()) takeNext();
  });
  while (!order.isEmpty()) takeNext();
  result.warnings = std::move(intake.warnings);
  history.finish();
  dropRepeats(result.findings);
  if (intake.events > 0) {
    result.events = intake.events;
    blindSpots.report(intake.firstEvent, intake.completions, result);
  }
  if (!intake.dumps.empty()) {
    const Snapshot snapshot(std::move(intake.dumps), options.completeKinds);
    const Survey survey(snapshot);
    result.objects = snapshot.size();
    warnOfUnusedKinds(snapshot, options.completeKinds, result.warnings);
    auditReferences(survey, result.findings);
    auditOwnerlessSecrets(survey, result.findings);
    auditTerminating(survey, result.findings);
  }
  sortFindings(result.findings);
  return result;
}

Starter starterFromFiles(const std::vector<std::string>& paths, const std::string& root) {
  const std::vector<std::string_view> inputs = inputsOf(paths);
  const auto refuseLog = [](const InputLine& place) {
    throw errorAt(place, "this is an audit log, and a model starts from a snapshot");
  };
  Intake intake;
  readAll(inputs, intake, [&](const Request& request) { refuseLog(request.place); });
  if (intake.events > 0) refuseLog(intake.firstEvent);
  const Snapshot snapshot(std::move(intake.dumps));
  if (snapshot.size() == 0) throw errorAt({inputs.front()}, "there are no objects to make a model of");
  return {starterModelOf(snapshot, root), std::move(intake.warnings)};
}

}  // namespace probate::audit
