#include "cluster/conformance/live_conformance.h"

#include <algorithm>

#include "base/parallel.h"
#include "cluster/conformance/script_runner.h"
#include "counterexamples/shrinking/shrinker.h"
#include "generators/scripts/script_generator.h"

namespace probate {
namespace {

/// Scripts spend their time waiting for the collector, and share each wait.
constexpr std::size_t scriptsAtOnce = 48;

std::vector<ObjectKey> examplesIn(const Sandbox& sandbox, const std::vector<Recording>& scripts) {
  std::vector<ObjectKey> examples;
  for (const Recording& script : scripts) {
    for (const auto& entry : script.objects) examples.push_back(keyIn(sandbox, script, entry.first, "0"));
  }
  return examples;
}

LiveCase upToMismatch(LiveCase mismatch) {
  mismatch.recording.steps.resize(mismatch.recording.endOfRound(mismatch.outcome.step));
  return mismatch;
}

/// Effort is counted in scripts.
class ScriptReruns : public Reruns<LiveCase> {
 public:
  explicit ScriptReruns(LiveConformance& cluster) : cluster_(cluster) {}

  std::vector<LiveCase> run(const std::vector<LiveCase>& candidates, const LiveCase& best) override {
    std::vector<Recording> scripts;
    scripts.reserve(candidates.size());
    for (const LiveCase& candidate : candidates) scripts.push_back(candidate.recording);
    std::vector<LiveCase> mismatches;
    for (LiveCase& each : cluster_.run(scripts, done_)) {
      if (each.outcome.kind == Conformance::Kind::Unreachable && each.outcome.step < best.recording.steps.size())
        mismatches.push_back(upToMismatch(std::move(each)));
    }
    return mismatches;
  }
  [[nodiscard]] bool isSmaller(const LiveCase& a, const LiveCase& b) const override { return sizeOf(a) < sizeOf(b); }
  [[nodiscard]] bool isRepeatable() const override { return false; }
  [[nodiscard]] std::size_t effort() const override { return done_; }

 private:
  /// Its steps, then the finalizers and owners that they bring, and then whether it leaves its overlaps to chance.
  static std::tuple<std::size_t, std::size_t, bool> sizeOf(const LiveCase& mismatch) {
    std::size_t parts = 0;
    for (const Operation& step : mismatch.recording.steps)
      parts += step.content.finalizers.size() + step.content.owners.size();
    return {mismatch.recording.steps.size(), parts, !mismatch.recording.usesWebhook()};
  }

  LiveConformance& cluster_;
  std::atomic<std::size_t> done_ = 0;
};

}  // namespace

LiveConformance::LiveConformance(Sandbox& sandbox, const std::vector<Recording>& scripts, Allowances allowances)
    : sandbox_(sandbox),
      release_(sandbox.release()),
      allowances_(std::move(allowances)),
      quiescence_(sandbox, examplesIn(sandbox, scripts)) {
  std::set<std::string> shared;
  for (const Recording& script : scripts) {
    for (const auto& [id, key] : script.objects) {
      if (!key.space.empty() && keyIn(sandbox, script, id, "0").space == sandbox.namespaceKey(key.space).name)
        shared.insert(key.space);
    }
  }
  for (const std::string& space : shared) sandbox.establish(sandbox.namespaceKey(space));
}

std::vector<LiveCase> LiveConformance::run(const std::vector<Recording>& scripts, std::atomic<std::size_t>& done) {
  std::vector<LiveCase> cases(scripts.size());
  std::atomic<bool> failed = false;
  ApiClient& client = sandbox_.client();
  const std::function<bool()> wasStopped = client.isStopped;
  client.isStopped = [&] { return failed || (wasStopped && wasStopped()); };
  const auto runOne = [&](std::size_t index) {
    Recording recording =
        runScript(sandbox_, quiescence_, webhook_ ? &*webhook_ : nullptr, scripts[index], std::to_string(++tags_));
    recording.release = release_;
    cases[index] = {recording, conform(recording, allowances_)};
    ++done;
  };
  try {
    parallelFor(scripts.size(), scriptsAtOnce, runOne, [&] { failed = true; });
  } catch (...) {
    client.isStopped = wasStopped;
    throw;
  }
  client.isStopped = wasStopped;
  return cases;
}

LiveCase LiveConformance::shrink(LiveCase mismatch) {
  constexpr std::size_t mostScripts = 2000;
  ScriptReruns reruns(*this);
  Shrinker<LiveCase> shrinker(reruns, upToMismatch(std::move(mismatch)), mostScripts);
  shrinker.descend([](const LiveCase& best) {
    std::vector<LiveCase> candidates;
    for (Recording& script : shorterScripts(best.recording)) candidates.push_back({std::move(script)});
    return candidates;
  });
  return shrinker.best();
}

}  // namespace probate
