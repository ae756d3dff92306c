#include "counterexamples/story/cluster_state.h"

#include <utility>

namespace probate {

ClusterState::ClusterState(const Run& run) : variables_(run.variablesAtStart) {
  for (const RunObject& known : run.objects) {
    if (known.atStart) objects_[known.key] = *known.atStart;
  }
}

void ClusterState::take(const RunStep& step) {
  for (const auto& [index, text] : step.assignments) variables_.at(index).text = text;
  if (step.after) {
    objects_[step.target.value()] = *step.after;
  } else if (step.before) {
    objects_.erase(step.target.value());
  }
}

const Object* ClusterState::find(const ObjectKey& key) const {
  const auto found = objects_.find(key);
  return found == objects_.end() ? nullptr : &found->second;
}

const Object* ClusterState::resolve(const Owner& reference) const {
  const Object* owner = find(reference.key);
  return owner != nullptr && owner->uid == reference.uid ? owner : nullptr;
}

ObjectView StateDiff::viewOf(const RunObject& known, const ClusterState& state) const {
  ObjectView view{known.label, known.key.text()};
  const Object* object = state.find(known.key);
  if (object == nullptr) return view;
  view.exists = true;
  view.terminating = object->terminating;
  view.finalizers = text_.finalizersOf(*object);
  for (const Owner& owner : object->owners)
    view.owners.push_back(
        {text_.labelOf(owner.key), owner.isController, owner.blocks, state.resolve(owner) == nullptr});
  for (const ObjectKey& owner : known.belongsTo) view.belongsTo.push_back(text_.labelOf(owner));
  view.values = text_.valuesOf(known.key, *object);
  return view;
}

StoryChange StateDiff::to(const ClusterState& state) {
  StoryChange change;
  for (std::size_t index = 0; index < run_.objects.size(); ++index) {
    const ObjectView now = viewOf(run_.objects[index], state);
    const ObjectView before = std::exchange(shown_[index], now);
    if (now != before && (now.exists || before.exists)) change.objects.push_back(now);
  }
  for (const VariableValue& variable : state.variables()) {
    const std::string name = variable.holder.empty() ? variable.name : variable.holder + "." + variable.name;
    if (std::exchange(variables_[name], variable.text) != variable.text) change.variables[name] = variable.text;
  }
  return change;
}

}  // namespace probate
