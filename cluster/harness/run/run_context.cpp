#include "cluster/harness/run/run_context.h"

#include <fmt/core.h>

namespace probate::harness {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds startUpLimit(30);

}  // namespace

RunContext::RunContext(Worker& worker, const Job& job)
    : worker_(worker),
      config_(worker.config()),
      job_(job),
      recorder_(worker, job, outcome_),
      script_(job, outcome_),
      user_(worker.manifests(), worker.api(), worker.store(), recorder_.follower()),
      scheduler_(worker, job, outcome_, recorder_, script_, user_) {
  outcome_.schedule.isControlPlaneFirst = job.schedule.isControlPlaneFirst;
  outcome_.pace.watches.resize(worker.operators());
}

void RunContext::requireKinds() {
  for (std::size_t index = 0; index < worker_.operators(); ++index) {
    const std::string output = worker_.process(index) == nullptr ? "" : worker_.process(index)->output();
    const auto says = [&](std::string_view words) { return output.find(words) != std::string::npos; };
    if (says("if kind is a CRD, it should be installed") ||
        (!hasReacted() && (says("no matches for kind") || says("not find the requested resource"))))
      throw worker_.errorAbout(index, "waits for a kind that the API server does not have", "give its CRD with --crds");
  }
}

void RunContext::prepare(bool startsOperators) {
  worker_.gate().holdReads(worker_.operators(), false);
  if (!worker_.reset()) {
    scheduler_.runToRest();
    worker_.createSetup();
    scheduler_.runToRest();
    worker_.store().mark();
  }
  for (std::size_t index = 0; startsOperators && index < worker_.operators(); ++index) scheduler_.start(index);
  comeToRest();
  waitWhile([this] { return !worker_.isCollectorWatching(); }, [] { return 40s; });
  for (std::size_t index = 0; index < worker_.operators(); ++index) outcome_.isGo.push_back(worker_.isGo(index));
  worker_.gate().holdReads(worker_.operators(), true);
  if (job_.pace) return;
  outcome_.fixedPort = worker_.fixedPort();
  outcome_.hasLeaseInNamespace = worker_.store().hasLeaseIn(worker_.manifests().space);
}

void RunContext::pause() {
  const bool polls = scheduler_.resumePolling();
  const std::size_t traffic = worker_.loop().traffic();
  worker_.loop().runUntil([&] { return !polls && worker_.loop().traffic() != traffic; }, 20ms);
}

bool RunContext::hasStarted(std::size_t index, Clock::time_point since) {
  const std::size_t watches = worker_.gate().watchesOf(index);
  const bool isOverdue = Clock::now() - since > startUpLimit;
  if (!worker_.gate().lastContact(index)) {
    if (!isOverdue) return false;
    throw worker_.errorAbout(index, fmt::format("has not connected to the API server in {} s", startUpLimit.count()),
                             "it must use KUBECONFIG; for a flag that takes the path, write {kubeconfig}");
  }
  if (worker_.hasWebhooks() && scheduler_.starting().size() == 1 && !worker_.servesWebhooks()) {
    if (!isOverdue || recorder_.hasBegun()) return isOverdue;
    throw worker_.errorAbout(index, "does not serve the webhooks that the manifests configure",
                             "it must listen on port 9443 or on {webhookPort}; or leave the webhooks out");
  }
  if (job_.pace) return watches >= job_.pace->watches[index] || isOverdue;
  if (std::exchange(outcome_.pace.watches[index], watches) != watches) lastNewWatch_ = Clock::now();
  return (watches > 0 && Clock::now() - lastNewWatch_ > 1s) || Clock::now() - since > startUpLimit / 3;
}

bool RunContext::comeToRest() {
  std::map<std::size_t, Clock::time_point>& starting = scheduler_.starting();
  for (scheduler_.runToRest(); !starting.empty() && !scheduler_.isCutShort(); scheduler_.runToRest()) {
    for (const auto& [index, since] : std::map(starting)) {
      if (!hasStarted(index, since)) continue;
      starting.erase(index);
      worker_.gate().holdReads(index, true);
    }
    if (!starting.empty()) pause();
  }
  return !scheduler_.isCutShort();
}

Duration RunContext::waitWhile(const std::function<bool()>& isWanting, const std::function<Duration()>& patience) {
  constexpr int mostPauses = 10;
  const Clock::time_point start = Clock::now();
  Duration longest{};
  for (Clock::time_point since = start; !scheduler_.isCutShort() && isWanting();) {
    if (Clock::now() - since >= patience() || Clock::now() - start >= mostPauses * patience()) break;
    pause();
    const Clock::time_point before = Clock::now();
    comeToRest();
    if (scheduler_.lastProgress() < before) continue;
    longest = std::max(longest, before - since);
    since = Clock::now();
  }
  return longest;
}

bool RunContext::hasReacted() const {
  return std::any_of(recorder_.steps().begin(), recorder_.steps().end(),
                     [](const Step& step) { return step.operatorIndex && step.revision != 0; });
}

}  // namespace probate::harness
