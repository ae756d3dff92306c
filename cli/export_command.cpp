#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/files.h"
#include "export/promela.h"
#include "export/smtlib.h"
#include "language/model_file.h"
#include "language/text.h"
#include "model/lowering/design.h"
#include "reports/phrases.h"

namespace probate {

ExitStatus runExportCommand(const ExportArguments& arguments) {
  const std::vector<Model> models = {loadModel(arguments.model)};
  const Model& model = models[0];
  requireKnown(models, arguments.selection);
  const ModelResult plan = planCheck(model, arguments.selection);
  const Variant& variant = plan.variants[0].variant;
  if (plan.variants.size() > 1) {
    std::string flags;
    for (const auto& [name, value] : namedOptions(model, variant))
      flags += " --set " + shellWord(name + "=" + spell(value));
    throw fileError(arguments.model, fmt::format("export takes one variant, and {} are left", plan.variants.size()),
                    "choose one, as with" + flags);
  }
  const bool promela = arguments.format == "promela";
  writeStandardOutput(scriptHeading(model, variant, resolveDesign(model, variant).budgets, promela ? "//" : ";") +
                      "\n" + (promela ? exportPromela : exportSmtLib)(model, variant, plan.properties));
  return ExitStatus::AsExpected;
}

}  // namespace probate
