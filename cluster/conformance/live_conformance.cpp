#include "cluster/conformance/live_conformance.h"

#include <algorithm>
#include <thread>

#include "cluster/conformance/script_runner.h"
#include "generators/scripts/script_generator.h"

namespace probate {
namespace {

/// Scripts spend their time waiting for the collector, and share each wait.
constexpr std::size_t scriptsAtOnce = 48;

std::vector<Address> examplesIn(const Sandbox& sandbox, const std::vector<Recording>& scripts) {
  std::vector<Address> examples;
  for (const Recording& script : scripts) {
    for (const auto& entry : script.objects) examples.push_back(addressIn(sandbox, script, entry.first, "0"));
  }
  return examples;
}

}  // namespace

LiveConformance::LiveConformance(Sandbox& sandbox, const std::vector<Recording>& scripts)
    : sandbox_(sandbox), release_(sandbox.release()), quiescence_(sandbox, examplesIn(sandbox, scripts)) {
  std::set<std::string> shared;
  for (const Recording& script : scripts) {
    for (const auto& [id, name] : script.objects) {
      if (!name.space.empty() && addressIn(sandbox, script, id, "0").space == sandbox.namespaceAddress(name.space).name)
        shared.insert(name.space);
    }
  }
  for (const std::string& space : shared) sandbox.establish(sandbox.namespaceAddress(space));
}

std::vector<LiveCase> LiveConformance::run(const std::vector<Recording>& scripts, std::atomic<std::size_t>& done) {
  std::vector<LiveCase> cases(scripts.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < scripts.size(); index = next++, ++done) {
        Recording recording = runScript(sandbox_, quiescence_, scripts[index], std::to_string(++tags_));
        recording.release = release_;
        cases[index] = {recording, conform(recording)};
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  ApiClient& client = sandbox_.client();
  const std::function<bool()> wasStopped = client.isStopped;
  client.isStopped = [&] { return failed || (wasStopped && wasStopped()); };
  {
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(scriptsAtOnce, scripts.size())) workers.emplace_back(work);
  }
  client.isStopped = wasStopped;
  if (failure) std::rethrow_exception(failure);
  return cases;
}

LiveCase LiveConformance::shrink(LiveCase mismatch) {
  for (std::atomic<std::size_t> done = 0;;) {
    mismatch.recording.steps.resize(mismatch.outcome.step + 1);
    std::vector<LiveCase> shorter = run(shorterScripts(mismatch.recording), done);
    std::erase_if(shorter, [](const LiveCase& each) { return each.outcome.kind != Conformance::Kind::Unreachable; });
    if (shorter.empty()) return mismatch;
    mismatch = *std::min_element(shorter.begin(), shorter.end(),
                                 [](const LiveCase& a, const LiveCase& b) { return a.outcome.step < b.outcome.step; });
  }
}

}  // namespace probate
