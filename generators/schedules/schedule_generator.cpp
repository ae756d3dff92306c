#include "generators/schedules/schedule_generator.h"

#include "generators/draws.h"

namespace probate::harness {

ScheduleGenerator::ScheduleGenerator(Repertoire repertoire, const Budgets& budgets, std::uint64_t seed)
    : repertoire_(std::move(repertoire)), budgets_(budgets), seed_(seed) {}

void ScheduleGenerator::offer(const Schedule& schedule, const std::vector<Opportunity>& opportunities,
                              const std::set<std::string>& features) {
  tried_.insert(schedule);
  const std::size_t known = features_.size();
  features_.insert(features.begin(), features.end());
  if (features_.size() > known || parents_.empty())
    parents_.push_back({schedule, opportunities, features_.size() - known});
}

// A tournament, which a parent wins by much that was new and few children so far.
ScheduleGenerator::Parent& ScheduleGenerator::drawParent() {
  constexpr std::size_t mostNovelty = 4;
  const auto promiseOf = [&](const Parent& parent) {
    return static_cast<double>(std::min(parent.novelty, mostNovelty)) / static_cast<double>(1 + parent.children);
  };
  Parent& first = parents_[draws::below(parents_.size())];
  Parent& second = parents_[draws::below(parents_.size())];
  return promiseOf(second) > promiseOf(first) ? second : first;
}

Action ScheduleGenerator::drawAction() const {
  if (const auto& acts = repertoire_.acts)
    return {ActionKind::Act, acts->empty() ? "" : draws::among(std::vector(acts->begin(), acts->end()))};
  std::vector<Action> actions;
  for (const Scenario& scenario : scenariosOf(repertoire_)) {
    for (std::size_t phase = 1; phase < scenario.schedule.phases.size(); ++phase) {
      const Action& action = scenario.schedule.phases[phase].action;
      if (std::count(actions.begin(), actions.end(), action) == 0) actions.push_back(action);
    }
  }
  return draws::among(actions);
}

Schedule ScheduleGenerator::drawVariation(const Parent& parent) const {
  constexpr std::size_t mostPhases = 7;
  Schedule schedule = parent.schedule;
  const bool perturbs = !parent.opportunities.empty() && draws::percent(80);
  for (int more = perturbs ? 1 + draws::below(2) : 0; more > 0; --more) {
    const Opportunity first = draws::among(parent.opportunities);
    const Opportunity second = draws::among(parent.opportunities);
    schedule = withPerturbation(schedule, second.rank < first.rank ? second : first);
  }
  if (!perturbs || draws::percent(30)) {
    const auto place = schedule.phases.begin() + 1 + draws::below(schedule.phases.size());
    if (place != schedule.phases.end() && draws::percent(40)) {
      place->action = drawAction();
    } else if (schedule.phases.size() < mostPhases) {
      schedule.phases.insert(place, {drawAction()});
    }
  }
  if (draws::percent(15)) schedule.isControlPlaneFirst = !schedule.isControlPlaneFirst;
  return schedule;
}

Schedule ScheduleGenerator::next() {
  constexpr int mostDraws = 50;
  const rc::Gen<Schedule> schedules = rc::gen::exec([this] {
    Parent& parent = drawParent();
    ++parent.children;
    return drawVariation(parent);
  });
  for (int draw = 0; draw < mostDraws; ++draw) {
    Schedule schedule = schedules(rc::Random({seed_, drawn_++, 0, 0}), rc::kNominalSize).value();
    if (schedule.fits(budgets_) && tried_.insert(schedule).second) return schedule;
  }
  return parents_.front().schedule;
}

}  // namespace probate::harness
