#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "check/export/promela.h"
#include "check/export/smtlib.h"
#include "check/plan.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publishing.h"
#include "cli/watchdog.h"
#include "model/language/model_file.h"
#include "model/lowering/design.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

struct ExportArguments {
  std::string model;
  std::string format;
  Selection selection;
  LimitArguments limits;
};

ExitStatus runExportCommand(const ExportArguments& arguments) {
  const Watchdog watchdog(arguments.limits);
  const std::vector<Model> models = {loadModel(arguments.model)};
  const Model& model = models[0];
  printWarnings(model.sources.files());
  requireKnown(models, arguments.selection);
  const ModelResult plan = planCheck(model, arguments.selection);
  const Variant& variant = plan.variants[0].variant;
  if (plan.variants.size() > 1) {
    std::string flags;
    for (const auto& [name, value] : variant.options) flags += " --set " + shellWord(name + "=" + spell(value));
    throw fileError(arguments.model, fmt::format("export takes one variant, and {} are left", plan.variants.size()),
                    "choose one, as with" + flags);
  }
  const bool promela = arguments.format == "promela";
  writeStandardOutput(
      scriptHeading(arguments.model, variant, resolveDesign(model, variant).budgets, promela ? "//" : ";") + "\n" +
      (promela ? exportPromela : exportSmtLib)(model, variant, plan.properties));
  return ExitStatus::AsExpected;
}

CLI::App& addExport(CLI::App& app, ExportArguments& arguments) {
  CLI::App& command = *app.add_subcommand("export", "Print one variant's transition system for another tool");
  command.add_option("MODEL", arguments.model, "A .probate file")->required()->type_name("");
  addWord(command, "--to", arguments.format, {"promela", "smtlib"}, "The format")->required();
  addSettings(command, arguments.selection.settings, "Fix an option, or override a constant or a fault budget");
  command.add_option("--property", arguments.selection.properties, "Include only this property")
      ->type_name("NAME")
      ->allow_extra_args(false);
  addLimits(command, arguments.limits);
  return command;
}

}  // namespace

Subcommand addExportCommand(CLI::App& app) {
  const auto arguments = std::make_shared<ExportArguments>();
  return {&addExport(app, *arguments), [arguments] { return runExportCommand(*arguments); }};
}

}  // namespace probate
