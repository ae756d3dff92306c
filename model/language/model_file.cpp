#include "model/language/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hints.h"
#include "base/input_limits.h"
#include "model/language/checker.h"
#include "model/language/imports.h"
#include "model/language/parser.h"
#include "model/tables/built_in_properties.h"

namespace probate {

Model compileModel(Source source) {
  Model model{.source = std::move(source)};
  try {
    model.source = withImports(model.source);
    Parser(model).parseFile();
  } catch (const InputError& error) {
    const std::string_view format = foreignFormat(model.source.text());
    if (format.empty()) throw;
    model.source.fail(
        error.diagnostics()[0].where, fmt::format("this looks like {}, not a Probate model", format),
        "a model is Go-like text that describes objects and controllers; see examples/quickstart.probate");
  }
  // An imported constant may be used by those of the file that imports it.
  std::stable_partition(model.constants.begin(), model.constants.end(),
                        [&](const ConstantDeclaration& each) { return model.source.isImported(each.name.where.line); });
  Checker(model).checkModel();
  return model;
}

Model loadModel(const std::string& path) { return compileModel(Source::read(path, limits::modelBytes)); }

std::vector<std::string> propertyNames(const Model& model) {
  std::vector<std::string> names(builtInPropertyNames.begin(), builtInPropertyNames.end());
  for (const PropertyDeclaration& property : model.properties) names.push_back(property.name.text);
  return names;
}

}  // namespace probate
