#include "counterexamples/replay/guards.h"

#include "counterexamples/replay/code_paths.h"
#include "counterexamples/replay/code_text.h"

namespace probate {

std::vector<Branch> guardsOfLastStep(const LoweredModel& lowered, const Path& path, const Run& run) {
  constexpr std::size_t mostTold = 2;
  if (run.steps.empty()) return {};
  const RunStep& last = run.steps.back();
  const int call = lowered.transitions.steps[path.commands.back()].instruction;
  if (last.by.role != Role::Controller || last.by.isBuiltIn || last.isLate || !isWrite(last.verb) || call < 0)
    return {};
  const int thread = lowered.transitions.system.commands[path.commands.back()].thread;
  const Program& program = threadAt(lowered, thread).program;
  const std::vector<bool> leads = leadsTo(program, {call});
  const std::map<int, std::vector<Pass>> passes = passesOf(lowered, path);
  const Sources& sources = lowered.design.model.sources;
  std::vector<Branch> guards;
  for (const CodePoint& point : passes.at(thread).back().points) {
    if (point.step + 1 == run.steps.size()) break;
    const Instruction& instruction = program.code[point.instruction];
    if (std::holds_alternative<Call>(instruction) && isRead(run.steps[point.step].verb)) guards.clear();
    const Fact* branch = factOf(instruction, Fact::Kind::Branched);
    if (branch == nullptr) continue;
    const int otherwise = program.labels[std::get<Jump>(program.code[point.instruction + 1]).target];
    const Branch taken{sources.placeOf(branch->line), conditionTextAt(sources, branch->line, branch->subject),
                       point.value != 0};
    if (!leads[taken.isTrue ? otherwise : point.instruction + 2] && !taken.isOnError() && guards.size() < mostTold)
      guards.push_back(taken);
  }
  return guards;
}

}  // namespace probate
