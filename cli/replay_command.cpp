#include <fmt/core.h>

#include "check/replay_trace.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "counterexamples/trace_file.h"
#include "language/limits.h"
#include "language/model_file.h"
#include "language/text.h"
#include "reports/phrases.h"
#include "reports/story_text.h"

namespace probate {

ExitStatus runReplayCommand(const ReplayArguments& arguments) {
  const std::vector<Model> models = {loadModel(arguments.model)};
  requireKnown(models, {arguments.settings});
  const Trace trace = parseTrace(Source::read(arguments.trace, limits::dataBytes));
  const TraceOutcome outcome = replayTrace(models[0], trace, arguments.trace, arguments.settings);

  const Style style = standardOutputStyle();
  const std::string inVariant = variantSuffix(models[0], outcome.variant);
  if (outcome.counterexample) {
    const Story& story = outcome.counterexample->story;
    writeStandardOutput(style.paragraph(trace.property + " is still violated" + inVariant, 0, Tone::Bold) +
                        style.paragraph(story.summary) + "\n" +
                        storyText(story, arguments.model, style, arguments.everyStep));
    return ExitStatus::AsExpected;
  }
  std::string why = fmt::format("All {} of it still fit, but {}.", counted(trace.steps.size(), "step"), outcome.reason);
  if (outcome.misfit) {
    const Deed& step = trace.steps[*outcome.misfit];
    why = fmt::format("It stops fitting at step {} of {} ({}: {}): {}.", *outcome.misfit + 1, trace.steps.size(),
                      step.by, actionOf(step), outcome.reason);
  }
  writeStandardOutput(
      style.paint("The trace no longer shows a violation of " + trace.property + inVariant, Tone::Bold) + "\n" +
      style.paint(why) + "\n" +
      style.paragraph("That does not prove the property: 'probate check' looks for other runs.", 0, Tone::Faint));
  return ExitStatus::Unexpected;
}

}  // namespace probate
