#include "model/language/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/input_limits.h"
#include "model/language/checker.h"
#include "model/language/foreign_text.h"
#include "model/language/imports.h"
#include "model/language/parser.h"
#include "model/tables/properties.h"

namespace probate {
namespace {

ErrorsByLine parseOne(Model& model, int index, const LexedFile& file) {
  ErrorsByLine parserErrors = Parser(model, index, file.text.tokens).parseFile();
  ErrorsByLine errors = file.text.errors;
  if (errors.empty() && parserErrors.empty()) return file.importErrors;
  if (const std::string_view format = foreignFormat(file.source); !format.empty()) {
    const Span where = (errors.empty() ? parserErrors : errors).begin()->second.where;
    return {{where.line.number,
             {file.source.path(), where, fmt::format("this looks like {}, not a Probate model", format),
              "a model is Go-like text that describes objects and controllers; see examples/quickstart.probate"}}};
  }
  // On one line, the lexer's error is the cause of the parser's.
  errors.merge(parserErrors);
  errors.insert(file.importErrors.begin(), file.importErrors.end());
  return errors;
}

void parseAll(Model& model, const std::vector<LexedFile>& files) {
  std::vector<Diagnostic> errors;
  for (int index = 0; index < std::ssize(files) && errors.size() <= mostErrors; ++index) {
    for (const auto& entry : parseOne(model, index, files[index])) errors.push_back(entry.second);
  }
  if (errors.size() > mostErrors) {
    errors.resize(mostErrors);
    errors.push_back({.path = model.sources.path(),
                      .message = fmt::format("there are more errors: only the first {} are shown", mostErrors)});
  }
  if (!errors.empty()) throw InputError(errors);
}

}  // namespace

Model compileModel(const Source& source) {
  const std::vector<LexedFile> files = lexWithImports(source);
  Model model{.sources = Sources(source)};
  for (std::size_t index = 1; index < files.size(); ++index) model.sources.add(files[index].source);
  try {
    parseAll(model, files);
    // An imported constant may be used by those of the file that imports it.
    std::stable_partition(model.constants.begin(), model.constants.end(),
                          [](const ConstantDeclaration& each) { return each.name.where.line.isImported(); });
    Checker(model).checkModel();
  } catch (const InputError& error) {
    // A byte that was replaced may be the cause.
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    for (const Source& file : model.sources.files())
      diagnostics.insert(diagnostics.end(), file.warnings().begin(), file.warnings().end());
    throw InputError(diagnostics);
  }
  return model;
}

Model loadModel(const std::string& path) { return compileModel(Source::read(path, limits::modelBytes)); }

std::vector<std::string> propertyNames(const Model& model) {
  std::vector<std::string> names = namesIn(builtInPropertyTable);
  for (const PropertyDeclaration& property : model.properties) names.push_back(property.name.text);
  return names;
}

}  // namespace probate
