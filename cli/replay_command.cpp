#include <fmt/core.h>

#include "check/check_model.h"
#include "check/replay_trace.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/machine.h"
#include "cli/options.h"
#include "counterexamples/trace_file.h"
#include "language/limits.h"
#include "language/model_file.h"
#include "language/text.h"
#include "reports/phrases.h"
#include "reports/story_text.h"

namespace probate {
namespace {

struct ReplayArguments {
  std::string model;
  std::string trace;
  std::vector<Setting> settings;
  bool everyStep = false;
};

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

CLI::App& addReplay(CLI::App& app, ReplayArguments& arguments) {
  CLI::App& replay =
      *app.add_subcommand("replay", "Run a saved trace again: exit 0 if it still shows its violation, 1 if not");
  replay.add_option("MODEL", arguments.model, "A .probate file")->required()->type_name("");
  replay.add_option("TRACE", arguments.trace, "A trace from 'probate check --save'")->required()->type_name("");
  addSettings(replay, arguments.settings, "Try the trace on another variant");
  replay.add_flag("--all-steps", arguments.everyStep, "Show the steps that the story folds away");
  return replay;
}

}  // namespace

Subcommand addReplayCommand(CLI::App& app) {
  const auto arguments = std::make_shared<ReplayArguments>();
  return {&addReplay(app, *arguments), [arguments] { return runReplayCommand(*arguments); }};
}

}  // namespace probate
