#include "model/language/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/input_limits.h"
#include "model/language/checker.h"
#include "model/language/go_habits.h"
#include "model/language/imports.h"
#include "model/language/parser.h"
#include "model/tables/properties.h"

namespace probate {

Model compileModel(const Source& source) {
  Model model{.sources = Sources(source)};
  try {
    model.sources = withImports(source);
    for (int file = 0; file < std::ssize(model.sources.files()); ++file) Parser(model, file).parseFile();
  } catch (const InputError& error) {
    const std::string_view format = foreignFormat(source.text());
    if (format.empty()) throw;
    source.fail(error.diagnostics()[0].where, fmt::format("this looks like {}, not a Probate model", format),
                "a model is Go-like text that describes objects and controllers; see examples/quickstart.probate");
  }
  // An imported constant may be used by those of the file that imports it.
  std::stable_partition(model.constants.begin(), model.constants.end(),
                        [](const ConstantDeclaration& each) { return each.name.where.line.isImported(); });
  Checker(model).checkModel();
  return model;
}

Model loadModel(const std::string& path) { return compileModel(Source::read(path, limits::modelBytes)); }

std::vector<std::string> propertyNames(const Model& model) {
  std::vector<std::string> names = namesIn(builtInPropertyTable);
  for (const PropertyDeclaration& property : model.properties) names.push_back(property.name.text);
  return names;
}

}  // namespace probate
