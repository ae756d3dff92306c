#include "cluster/harness/input/test_config.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "base/json_input.h"
#include "base/suggestions.h"
#include "base/text.h"
#include "base/yaml_to_json.h"
#include "cluster/harness/processes/process_group.h"

namespace probate::harness {
namespace {

constexpr auto omissibleTable = std::to_array<Named<ActionKind>>({
    {ActionKind::Edit, "edit"},
    {ActionKind::DeleteForeground, "delete-foreground"},
    {ActionKind::DeleteOrphan, "delete-orphan"},
    {ActionKind::Create, "recreate"},
    {ActionKind::DeleteDependent, "delete-dependent"},
    {ActionKind::DeleteNamespace, "delete-namespace"},
    {ActionKind::AddFinalizer, "third-party-finalizer"},
});

class TestFileReader {
 public:
  TestFileReader(const Source& source, const std::string& model) : source_(source) {
    const std::string folder = std::filesystem::path(source.path()).parent_path();
    config_ = {.path = source.path(), .directory = folder.empty() ? "." : folder, .model = model};
  }

  TestConfig read(const Json& file) {
    if (file.contains("kind") && file.contains("apiVersion"))
      fail("kind", "this is a manifest, not a test", "give it with --apply, and the operator's command after --");
    requireKeys(file, "",
                {"crds", "setup", "apply", "edit", "command", "operators", "env", "mayRemain", "without", "set",
                 "properties", "expect", "patience", "model"});
    const std::vector<std::string> models = pathsAt(file, "model");
    if (models.size() > 1) fail("model", "a test has one model");
    if (config_.model.empty() && !models.empty()) config_.model = models[0];
    config_.definitions = pathsAt(file, "crds");
    config_.setup = pathsAt(file, "setup");
    config_.applied = pathsAt(file, "apply");
    config_.edits = pathsAt(file, "edit");
    config_.environment = pairsAt(file, "env");
    config_.mayRemain = wordsAt(file, "mayRemain");
    if (file.contains("command")) config_.operators.push_back({.command = wordsAt(file, "command")});
    for (const Json& each : file.value("operators", Json::array())) readOperator(each);
    for (const std::string& word : wordsAt(file, "without")) atKey("without", [&] { leaveOut(config_, word); });
    readSettings(file.value("set", Json()));
    config_.properties = propertiesAt(file, "properties");
    if (file.contains("expect")) {
      requireKeys(file["expect"], "expect", {"violated"});
      config_.expected = propertiesAt(file["expect"], "violated");
    }
    if (file.contains("patience")) {
      const Json seconds = Json::parse(wordOf(file["patience"], "patience"), nullptr, false);
      if (!seconds.is_number() || seconds < 1 || seconds > 3600)
        fail("patience", "patience must be a number of seconds from 1 to 3600");
      config_.patienceSeconds = seconds;
    }
    return config_;
  }

 private:
  /// The line is the first on which the key stands, and is not quoted, since `env` may hold a password.
  [[noreturn]] void fail(const std::string& key, const std::string& problem, const std::string& hint = "") const {
    int number = 0;
    const std::vector<std::string> lines = split(source_.text(), '\n');
    for (std::size_t index = lines.size(); index-- > 0;) {
      const std::size_t at = std::min(lines[index].find(key + ":"), lines[index].find(key + "\":"));
      if (!key.empty() && at < lines[index].find('#')) number = static_cast<int>(index) + 1;
    }
    throw InputError(std::vector<Diagnostic>{{source_.path(), {.line = number}, problem, hint}});
  }

  void atKey(const std::string& key, const std::function<void()>& work) const {
    try {
      work();
    } catch (const InputError& error) {
      fail(key, error.diagnostics().front().message, error.diagnostics().front().hint);
    }
  }

  void requireKeys(const Json& mapping, const std::string& key, const std::vector<std::string>& known) const {
    if (!mapping.is_object())
      fail(key,
           fmt::format("expected a mapping{}, with keys such as {}", key.empty() ? "" : " under " + key, known[0]));
    for (const auto& member : mapping.items()) {
      if (std::count(known.begin(), known.end(), member.key()) == 0)
        fail(member.key(), fmt::format("unknown key '{}'", member.key()), suggest(member.key(), known, "the keys are"));
    }
  }

  [[nodiscard]] std::string wordOf(const Json& value, const std::string& key) const {
    // YAML reads {namespace} as a mapping if it has no quotes.
    if (value.is_object() && value.size() == 1 && value.front().is_null()) return "{" + value.begin().key() + "}";
    if (value.is_structured()) fail(key, fmt::format("expected text under {}, and found a list or mapping", key));
    if (value.is_null()) return "";
    return value.is_string() ? value.get<std::string>() : value.dump();
  }

  /// One word stands for a list of one.
  [[nodiscard]] std::vector<std::string> wordsAt(const Json& mapping, const std::string& key) const {
    const Json value = mapping.value(key, Json());
    if (value.is_object()) fail(key, fmt::format("expected a list under {}", key));
    std::vector<std::string> words;
    for (const Json& each : value) words.push_back(wordOf(each, key));
    return words;
  }

  [[nodiscard]] std::vector<std::string> pathsAt(const Json& mapping, const std::string& key) const {
    std::vector<std::string> paths = wordsAt(mapping, key);
    for (std::string& path : paths) {
      path = (std::filesystem::path(config_.directory) / path).lexically_normal();
      std::error_code ignored;
      if (!std::filesystem::exists(path, ignored))
        fail(key, fmt::format("there is no file or folder {}", path), "paths are relative to the test's file");
    }
    return paths;
  }

  [[nodiscard]] std::map<std::string, std::string> pairsAt(const Json& mapping, const std::string& key) const {
    const Json value = mapping.value(key, Json());
    if (!value.is_null() && !value.is_object()) fail(key, fmt::format("expected NAME: VALUE pairs under {}", key));
    std::map<std::string, std::string> pairs;
    for (const auto& member : value.items()) pairs[member.key()] = wordOf(member.value(), member.key());
    return pairs;
  }

  /// An option of a model can have several values.
  void readSettings(const Json& mapping) {
    if (!mapping.is_null() && !mapping.is_object()) fail("set", "expected NAME: VALUE pairs under set");
    for (const auto& member : mapping.items()) {
      for (const std::string& value :
           config_.model.empty() ? std::vector{wordOf(member.value(), member.key())} : wordsAt(mapping, member.key()))
        atKey(member.key(), [&] { addSetting(config_, {member.key(), value}); });
    }
  }

  void readOperator(const Json& mapping) {
    requireKeys(mapping, "operators", {"command", "name", "env", "finalizers"});
    const std::vector<std::string> finalizers = wordsAt(mapping, "finalizers");
    config_.operators.push_back({wordOf(mapping.value("name", Json()), "name"),
                                 wordsAt(mapping, "command"),
                                 pairsAt(mapping, "env"),
                                 {finalizers.begin(), finalizers.end()}});
    if (config_.operators.back().command.empty()) fail("operators", "an operator has no command");
  }

  [[nodiscard]] std::set<BuiltInProperty> propertiesAt(const Json& mapping, const std::string& key) const {
    std::set<BuiltInProperty> properties;
    for (const std::string& name : wordsAt(mapping, key))
      atKey(key, [&] { properties.insert(testedPropertyNamed(name)); });
    return properties;
  }

  const Source& source_;
  TestConfig config_;
};

void completeOperator(const TestConfig& config, OperatorConfig& each) {
  each.environment.insert(config.environment.begin(), config.environment.end());
  if (each.environment.contains("KUBECONFIG"))
    throw InputError("KUBECONFIG cannot be set for an operator", "Probate starts a control plane, and sets it to that");
  if (each.command.empty()) throw InputError("the operator's command is empty");
  const std::string word = each.command[0];
  const std::optional<std::string> program =
      findProgram(word, each.environment.contains("PATH") ? each.environment["PATH"] : ambientEnvironment()["PATH"],
                  config.directory);
  if (!program) {
    std::error_code ignored;
    const bool exists = std::filesystem::exists(std::filesystem::path(config.directory) / word, ignored);
    std::string hint = "build it first";
    if (exists) hint = word.find('/') == std::string::npos ? "write ./" + word : "it is not an executable file";
    if (!exists && word.find(' ') != std::string::npos)
      hint = "give the program and each argument as a word of its own";
    throw fileError(config.path, fmt::format("cannot find the operator's program {}", word), hint);
  }
  each.command[0] = *program;
  if (each.name.empty()) each.name = std::filesystem::path(word).filename();
}

}  // namespace

std::vector<BuiltInProperty> testedProperties() {
  std::vector<BuiltInProperty> properties;
  for (const BuiltInPropertyInfo& row : builtInPropertyTable) {
    if (row.key != BuiltInProperty::ActorsFinish) properties.push_back(row.key);
  }
  return properties;
}

BuiltInProperty testedPropertyNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const BuiltInProperty property : testedProperties()) {
    if (names.emplace_back(infoOf(property).name) == name) return property;
  }
  throw InputError(fmt::format("there is no property '{}'", name), suggest(name, names, "the properties are"));
}

TestConfig readTestFile(const Source& source, const std::string& model) {
  std::vector<Json> documents;
  yamlToJson({source.path(), source.text()}, [&](const std::string& json, int) {
    if (json != "null") documents.push_back(Json::parse(json));
  });
  if (documents.empty()) throw fileError(source.path(), "is empty", "a test names crds, apply and command");
  TestConfig config = TestFileReader(source, model).read(documents.front());
  if (documents.size() > 1) throw fileError(source.path(), "has several YAML documents, and a test is one");
  return config;
}

void addSetting(TestConfig& config, const Setting& setting) {
  if (!config.model.empty()) return config.settings.push_back(setting);
  const std::optional<Fault> fault = budgetNamed(setting.name);
  std::vector<std::string> names;
  for (const PerturbationInfo& row : perturbationTable) {
    if (row.fault && (names.empty() || names.back() != nameOf(*row.fault))) names.emplace_back(nameOf(*row.fault));
  }
  if (!fault)
    throw InputError(fmt::format("there is no fault budget '{}'", setting.name),
                     suggest(setting.name, names, "the budgets are"));
  int amount = -1;
  const char* end = setting.value.data() + setting.value.size();
  if (std::from_chars(setting.value.data(), end, amount).ptr != end || amount < 0 || amount > infoOf(*fault).most)
    throw InputError(
        fmt::format("{}={}: expected an integer from 0 to {}", setting.name, setting.value, infoOf(*fault).most));
  if (amount > 0 && std::count(names.begin(), names.end(), nameOf(*fault)) == 0) {
    throw InputError(fmt::format("a test of a binary cannot bring about {}", infoOf(*fault).cause),
                     fmt::format("a model can; the budgets here are {}", enumerate(names)));
  }
  config.budgets[*fault] = amount;
}

void leaveOut(TestConfig& config, const std::string& action) {
  const std::optional<ActionKind> kind = keyNamed(omissibleTable, action);
  if (!kind)
    throw InputError(fmt::format("'{}' is no action that can be left out", action),
                     suggest(action, namesIn(omissibleTable), "those are"));
  config.without.insert(*kind);
}

bool mentions(const TestConfig& config, std::string_view mark) {
  std::string words;
  for (const OperatorConfig& each : config.operators) {
    words += join(each.command, " ");
    for (const auto& variable : each.environment) words += variable.second;
  }
  return words.find(mark) != std::string::npos;
}

void completeConfig(TestConfig& config) {
  if (config.operators.empty()) {
    throw fileError(
        config.path, "no operator is named",
        config.path.empty() ? "give its command after --, as in: -- bin/manager" : "add: command: [bin/manager]");
  }
  if (config.applied.empty()) {
    throw fileError(config.path, "there is no object to create and delete",
                    config.path.empty() ? "give a manifest with --apply" : "add: apply: [sample.yaml]");
  }
  for (const std::string& pattern : config.mayRemain) {
    if (pattern.find('/') == std::string::npos)
      throw fileError(config.path, fmt::format("'{}' is not KIND/GLOB", pattern), "write it like Secret/ca-*");
  }
  config.title = config.path.empty() ? config.operators[0].command.at(0) : config.path;
  std::set<std::string> names = {"user", "third-party", "gc", "kubelet"};
  for (OperatorConfig& each : config.operators) {
    completeOperator(config, each);
    const std::string name = each.name;
    for (int number = 2; !names.insert(each.name).second; ++number) each.name = fmt::format("{}-{}", name, number);
  }
}

}  // namespace probate::harness
