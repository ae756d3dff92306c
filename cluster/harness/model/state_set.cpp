#include "cluster/harness/model/state_set.h"

#include <algorithm>

namespace probate::harness {

bool StateSet::Move::raises(int signal) const {
  return std::find(stepper.signals().begin(), stepper.signals().end(), signal) != stepper.signals().end();
}

StateSet::StateSet(const MatchSystem& model)
    : model_(model), stepper_(model.stepper()), wasEnabled_(model.roles().size()) {
  for (std::size_t goal = 0; goal < model.goals(); ++goal) {
    if (model.goal(goal).kind != Goal::Kind::FairCycle) safetyGoals_ |= 1U << goal;
  }
  State initial(stepper_.state().begin(), stepper_.state().end());
  initial.push_back(0);
  replaceWith({{std::move(initial)}});
}

void StateSet::expand(std::size_t member, const Commands& which,
                      const std::function<void(int, const Move&, bool)>& visit) {
  const State& state = *members_[member].state;
  stepper_.moveTo(PackedState(state).first(state.size() - 1));
  members_[member].met = state.back();
  for (std::size_t goal = 0; goal < model_.goals(); ++goal) {
    const int condition = model_.goal(goal).condition;
    if (condition != Goal::none && stepper_.holds(condition)) members_[member].met |= 1U << goal;
  }
  for (const int command : stepper_.enabled()) {
    const CommandRole& role = model_.roles()[command];
    if (!which(role)) continue;
    const Move move{role, stepper_.state(), stepper_.successor(command), stepper_};
    visit(command, move, !model_.differVisibly(move.before, move.after));
  }
}

StateSet::Goals StateSet::goalsRaisedBy(const Move& move) const {
  Goals raised = 0;
  for (std::size_t goal = 0; goal < model_.goals(); ++goal)
    raised |= move.raises(model_.goal(goal).signal) ? 1U << goal : 0;
  return raised;
}

StateSet::State StateSet::stateAfter(std::size_t member, const Move& move) const {
  State state;
  state.reserve(move.after.size() + 1);
  state.assign(move.after.begin(), move.after.end());
  state.push_back((members_[member].met | goalsRaisedBy(move)) & safetyGoals_);
  return state;
}

void StateSet::add(Successor successor) {
  const auto [entry, isNew] = indices_.try_emplace(std::move(successor.state), members_.size());
  if (!isNew) return;
  if (members_.size() == mostStates) throw TooManyStates();
  members_.push_back({&entry->first, successor.link});
  ++version_;
}

void StateSet::close(std::size_t first, const Commands& also) {
  const Commands which = [&](const CommandRole& role) { return role.permit == Permit::Always || (also && also(role)); };
  for (std::size_t member = first; member < members_.size(); ++member) {
    expand(member, which, [&](int command, const Move& move, bool isSilent) {
      if (isSilent) return add({stateAfter(member, move), members_[member].link});
      wasEnabled_[command] = true;
    });
  }
}

void StateSet::replaceWith(std::vector<Successor> successors) {
  members_.clear();
  indices_.clear();
  for (Successor& each : successors) add(std::move(each));
  close(0);
}

void StateSet::forEachWrite(const Commands& which, const std::function<void(const Move&)>& visit) {
  for (std::size_t member = 0; member < members_.size(); ++member) {
    expand(member, which, [&](int, const Move& move, bool isSilent) {
      if (!isSilent) visit(move);
    });
  }
}

bool StateSet::write(const Commands& which, const std::function<bool(const Move&)>& accepts, std::size_t step) {
  std::vector<Successor> successors;
  Goals raised = ~Goals();
  for (std::size_t member = 0; member < members_.size(); ++member) {
    expand(member, which, [&](int, const Move& move, bool isSilent) {
      if (isSilent || !accepts(move)) return;
      links_.push_back({members_[member].link, step, &move.role});
      successors.push_back({stateAfter(member, move), links_.size()});
      raised &= goalsRaisedBy(move);
    });
  }
  if (successors.empty()) return false;
  raisedByLastWrite_ = raised;
  replaceWith(std::move(successors));
  return true;
}

std::vector<StateSet::Successor> StateSet::silentSuccessors(const Commands& which) {
  std::vector<Successor> successors;
  for (std::size_t member = 0; member < members_.size(); ++member) {
    expand(member, which, [&](int, const Move& move, bool isSilent) {
      if (isSilent) successors.push_back({stateAfter(member, move), members_[member].link});
    });
  }
  return successors;
}

void StateSet::force(const Commands& which) {
  if (std::vector<Successor> successors = silentSuccessors(which); !successors.empty())
    replaceWith(std::move(successors));
}

bool StateSet::allow(const Commands& which, bool repeatedly) {
  const std::size_t known = members_.size();
  std::vector<Successor> successors = silentSuccessors(which);
  for (Successor& each : successors) add(std::move(each));
  close(known, repeatedly ? which : nullptr);
  return !successors.empty();
}

bool StateSet::requireGoal(std::size_t goal) {
  std::vector<Successor> kept;
  for (const Member& member : members_) {
    if ((member.met >> goal & 1U) != 0) kept.push_back({*member.state, member.link});
  }
  if (kept.empty()) return false;
  replaceWith(std::move(kept));
  return true;
}

StateSet::Goals StateSet::metByAll() const {
  Goals met = ~Goals();
  for (const Member& member : members_) met &= member.met;
  return met | raisedByLastWrite_;
}

bool StateSet::wasEnabled(const Commands& which) const {
  for (std::size_t command = 0; command < wasEnabled_.size(); ++command) {
    if (wasEnabled_[command] && which(model_.roles()[command])) return true;
  }
  return false;
}

std::vector<std::pair<std::size_t, const CommandRole*>> StateSet::witness() const {
  std::vector<std::pair<std::size_t, const CommandRole*>> writes;
  for (std::size_t link = members_.front().link; link != 0; link = links_[link - 1].previous)
    writes.emplace_back(links_[link - 1].step, links_[link - 1].role);
  std::reverse(writes.begin(), writes.end());
  return writes;
}

}  // namespace probate::harness
