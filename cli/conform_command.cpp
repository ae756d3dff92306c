#include <fmt/core.h>

#include <map>

#include "base/files.h"
#include "base/input_limits.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "cli/cluster_options.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/publishing.h"
#include "cluster/conformance/live_conformance.h"
#include "cluster/conformance/step_lines.h"
#include "generators/scripts/script_generator.h"

namespace probate {
namespace {

struct ConformArguments {
  std::vector<std::string> recordings;
  ClusterArguments cluster;
  std::optional<int> runs;
  std::optional<int> concurrentRuns;
  Allowances allowances;
  std::uint64_t seed = 1;
  std::string mismatches = "probate-mismatches.jsonl";
  std::string record;
  std::string sandboxToRemove;
};

/// Shrinking takes many runs, and one wrong rule gives many mismatches.
constexpr int mostToShrink = 3;

/// The outcomes of some cases, and a line for each that is not as it should be.
class Tally {
 public:
  using Kind = Conformance::Kind;

  explicit Tally(Allowances allowances) : allowances_(std::move(allowances)) {}

  void add(const std::string& place, const Recording& recording, const Conformance& outcome) {
    cases_[outcome.kind].push_back(recording.name);
    // Calls that overlap are meant to have several outcomes.
    if (outcome.kind == Kind::AmongOthers && !recording.isConcurrent()) races_.push_back(recording.name);
    if (outcome.kind == Kind::Skipped)
      text_ += style_.paint(fmt::format("{}: skipped, as it needs {}", place, outcome.detail)) + "\n";
    if (outcome.kind == Kind::TooLarge) {
      const std::string line = fmt::format("{}: undecided, as the collector has too many interleavings before step {}",
                                           place, outcome.step + 1);
      text_ += style_.paint(line, Tone::Caution) + "\n";
    }
    if (outcome.kind != Kind::Unreachable) return;
    const Operation& step = recording.steps[outcome.step];
    const std::string line = fmt::format("{}: step {} ({}{}{}) cannot be reached: {}", place, outcome.step + 1,
                                         step.name(), step.id.empty() ? "" : " ", step.id, outcome.detail);
    text_ += style_.paint(line, Tone::Bad) + "\n";
    if (!recording.isConcurrent() || std::ssize(cases_[Kind::Unreachable]) > mostToShrink) return;
    for (const std::string& each : stepLines(recording)) text_ += "  " + style_.paint(each) + "\n";
    for (const auto& [fault, most] : allowances_) {
      Allowances raised = allowances_;
      raised.erase(fault);
      const Kind kind = conform(recording, raised).kind;
      if (kind == Kind::Only || kind == Kind::AmongOthers)
        text_ += fmt::format("  It needs {}, which {}={} rules out.\n", infoOf(fault).cause, nameOf(fault), most);
    }
  }

  ExitStatus publish(bool namesRaces) {
    if (namesRaces && !races_.empty())
      text_ += style_.paragraph("The rules also allow another outcome of " + enumerate(races_) + ".");
    const auto count = [this](Kind kind) { return cases_[kind].size(); };
    text_ += fmt::format("{} reachable ({} as the only outcome), {} unreachable, {} skipped{}.\n",
                         counted(count(Kind::Only) + count(Kind::AmongOthers), "case"), count(Kind::Only),
                         count(Kind::Unreachable), count(Kind::Skipped),
                         count(Kind::TooLarge) == 0 ? "" : fmt::format(", {} undecided", count(Kind::TooLarge)));
    writeStandardOutput(text_);
    if (count(Kind::Unreachable) > 0) return ExitStatus::Unexpected;
    return count(Kind::TooLarge) == 0 ? ExitStatus::AsExpected : ExitStatus::Undecided;
  }

 private:
  Allowances allowances_;
  Style style_ = standardOutputStyle();
  std::map<Kind, std::vector<std::string>> cases_;
  std::vector<std::string> races_;
  std::string text_;
};

void limitFault(Allowances& allowances, const std::string& name, const std::string& value) {
  std::vector<std::string> names;
  for (const Fault fault : faultsOfOverlaps) {
    names.emplace_back(nameOf(fault));
    if (names.back() != name) continue;
    const int most = parseNumber<int>(value).value_or(-1);
    if (most < 0 || most > infoOf(fault).most)
      throw InputError(fmt::format("--set {}={}: expected an integer from 0 to {}", name, value, infoOf(fault).most));
    allowances[fault] = most;
    return;
  }
  throw InputError(fmt::format("--set {}={}: expected {}", name, value, enumerate(names, "or")),
                   didYouMean(name, names));
}

/// A sandbox defines its kinds once, for all cases, so such a case can be checked but not run again.
bool hasDefinition(const Recording& recording) {
  return std::any_of(recording.objects.begin(), recording.objects.end(),
                     [](const auto& entry) { return entry.second.kind.name == "CustomResourceDefinition"; });
}

/// Each case with its place.
std::vector<std::pair<std::string, Recording>> readRecordings(const std::vector<std::string>& paths) {
  std::vector<std::pair<std::string, Recording>> cases;
  for (const std::string& path : paths) {
    for (Recording& recording : parseRecordings(readInput(path, limits::dataBytes))) {
      std::string place = fmt::format("{}:{}: {}", path, recording.line, recording.name);
      cases.emplace_back(std::move(place), std::move(recording));
    }
  }
  return cases;
}

void installWebhook(LiveConformance& cluster, const Sandbox& sandbox) {
  try {
    cluster.installWebhook();
    noteWebhook(sandbox.group());
  } catch (const WebhookUnavailable& why) {
    note(
        fmt::format("No webhook delays the calls that overlap, so a narrow race is unlikely to show: {}.", why.what()));
  }
}

std::vector<Recording> generatedScripts(const ConformArguments& arguments) {
  std::vector<Recording> scripts =
      generateScripts(arguments.seed, arguments.runs.value_or(arguments.concurrentRuns ? 0 : 200));
  for (Recording& script :
       generateConcurrentScripts(arguments.seed, arguments.concurrentRuns.value_or(arguments.runs ? 0 : 100)))
    scripts.push_back(std::move(script));
  return scripts;
}

ExitStatus conformLive(const ConformArguments& arguments, Sandbox& sandbox, const std::vector<Recording>& scripts,
                       Tally& tally) {
  LiveConformance cluster(sandbox, scripts, arguments.allowances);
  if (std::any_of(scripts.begin(), scripts.end(), std::mem_fn(&Recording::usesWebhook)))
    installWebhook(cluster, sandbox);
  const auto start = std::chrono::steady_clock::now();
  std::vector<LiveCase> cases;
  {
    std::atomic<std::size_t> done = 0;
    const ProgressLine progress(
        [&] { return fmt::format("{} of {} done", done.load(), counted(scripts.size(), "sequence")); });
    cases = cluster.run(scripts, done);
  }
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const auto save = [&cases](const std::string& path, bool onlyMismatches) {
    std::string text;
    for (const LiveCase& each : cases) {
      if (!onlyMismatches || each.outcome.kind == Conformance::Kind::Unreachable) text += recordingText(each.recording);
    }
    if (!text.empty() && !path.empty()) writeFile(path, text);
  };
  save(arguments.record, false);
  save(arguments.mismatches, true);
  int mismatches = 0;
  for (LiveCase& each : cases) {
    if (each.outcome.kind == Conformance::Kind::Unreachable && ++mismatches <= mostToShrink) {
      each = cluster.shrink(each);
      save(arguments.mismatches, true);
    }
    tally.add(each.recording.name, each.recording, each.outcome);
  }
  const ExitStatus status = tally.publish(false);
  writeStandardOutput(fmt::format("They ran on Kubernetes 1.{} in {:.1f} s, {:.1f} a second.\n", cluster.release(),
                                  seconds, static_cast<double>(cases.size()) / seconds));
  if (mismatches > 0) note(fmt::format("Saved what the model cannot reach in {}.", arguments.mismatches));
  return status;
}

ExitStatus removeOldSandbox(const ConformArguments& arguments) {
  const std::string& id = arguments.sandboxToRemove;
  if (!Sandbox::isId(id)) throw InputError("--clean " + id + ": expected the ID of a namespace probate-ID-NAME");
  ApiClient client(loadKubeconfig(arguments.cluster.kubeconfig, arguments.cluster.context));
  Sandbox sandbox(client, id);
  writeStandardOutput(removeSandbox(sandbox) == 0 ? "Nothing of " + id + " was left.\n" : "Removed " + id + ".\n");
  return ExitStatus::AsExpected;
}

ExitStatus runConformCommand(const CLI::App& command, const ConformArguments& arguments) {
  if (command.count("--clean") > 0) return removeOldSandbox(arguments);
  const bool isLive = command.count("--kubeconfig") > 0;
  if (!isLive && arguments.recordings.empty())
    throw InputError("expected --recorded FILE... or --kubeconfig FILE", "see 'probate conform --help'");
  Tally tally(arguments.allowances);
  std::vector<Recording> scripts;
  for (auto& [place, recording] : readRecordings(arguments.recordings)) {
    if (isLive && hasDefinition(recording)) recording.beyondCore = "to create a CustomResourceDefinition of its own";
    if (isLive && recording.beyondCore.empty()) {
      scripts.push_back(std::move(recording));
    } else {
      tally.add(place, recording, conform(recording, arguments.allowances));
    }
  }
  if (!isLive) return tally.publish(true);
  if (arguments.recordings.empty()) scripts = generatedScripts(arguments);
  const Outputs outputs = {{"--mismatches", arguments.mismatches}, {"--record", arguments.record}};
  requireSeparateOutputs(outputs, arguments.recordings, "recording");
  ExitStatus status = ExitStatus::Undecided;
  onCluster(
      arguments.cluster, [&](Sandbox& sandbox) { status = conformLive(arguments, sandbox, scripts, tally); }, outputs);
  return status;
}

}  // namespace

Subcommand addConformCommand(CLI::App& app) {
  const auto arguments = std::make_shared<ConformArguments>();
  CLI::App& command =
      *app.add_subcommand("conform", "Check Probate's Kubernetes rules against a real control plane's behaviour");
  CLI::Option* recorded = command
                              .add_option("--recorded", arguments->recordings,
                                          "Recordings, one case a line; with --kubeconfig, they are run again")
                              ->type_name("FILE");
  CLI::Option* live = addClusterOptions(command, arguments->cluster, "Run generated sequences on this cluster");
  addNumber(command, "--runs", arguments->runs, 1, 100'000,
            "Sequences of one call at a time (default 200, or none with --concurrent)")
      ->needs(live)
      ->excludes(recorded);
  addNumber(command, "--concurrent", arguments->concurrentRuns, 1, 100'000,
            "Sequences whose calls overlap (default 100, or none with --runs)")
      ->needs(live)
      ->excludes(recorded);
  addNumber<std::uint64_t>(command, "--seed", arguments->seed, 0, UINT64_MAX, "Their seed (default 1)")
      ->needs(live)
      ->excludes(recorded);
  addPairs(
      command, "--set", "FAULT=N",
      [arguments](const std::string& name, const std::string& value) {
        limitFault(arguments->allowances, name, value);
      },
      "Limit the races or collectorLag that may explain calls that overlap (default: no limit)");
  command
      .add_option("--mismatches", arguments->mismatches,
                  "Where to save what the model cannot reach (default " + arguments->mismatches + ")")
      ->type_name("FILE")
      ->needs(live);
  command.add_option("--record", arguments->record, "Save every sequence, with what the cluster did")
      ->type_name("FILE")
      ->needs(live);
  command.add_option("--clean", arguments->sandboxToRemove, "Only remove what an earlier run has left behind")
      ->type_name("ID")
      ->needs(live)
      ->excludes(recorded);
  return {&command, [&command, arguments] {
            // Running the last mismatches again must not replace them.
            if (command.count("--mismatches") == 0)
              arguments->mismatches = besideInputs(arguments->mismatches, arguments->recordings);
            return runConformCommand(command, *arguments);
          }};
}

}  // namespace probate
