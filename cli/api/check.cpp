#include <nlohmann/json.hpp>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <ostream>
#include <system_error>

#include "base/process.h"
#include "base/text.h"
#include "probate/probate.h"

namespace probate {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void failWith(const std::string& what, int error) {
  throw CheckError("probate: error: " + what + ": " + std::generic_category().message(error));
}

/// Files rather than pipes, so that neither output can block the other.
File temporaryFile() {
  File file(std::tmpfile(), std::fclose);
  if (!file) failWith("cannot make a temporary file", errno);
  return file;
}

std::string contentsOf(const File& file) {
  if (std::fseek(file.get(), 0, SEEK_SET) != 0) failWith("cannot read a temporary file", errno);
  std::string text;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get()))
    text.append(block.data(), size);
  return text;
}

ChildExit runInto(const std::vector<std::string>& words, const File& out, const File& errors) {
  try {
    return ChildProcess(words, {.output = fileno(out.get()), .errors = fileno(errors.get())}).wait();
  } catch (const std::system_error& error) {
    failWith("cannot run " + words[0], error.code().value());
  }
}

std::string storyOf(const nlohmann::json& result) {
  if (!result.contains("trace")) return printable(result.value("reason", ""));
  const nlohmann::json& trace = result.at("trace");
  const std::vector<std::string> needs = result.at("needs");
  std::vector<std::string> lines = {trace.value("summary", "") +
                                    (needs.empty() ? " It needs no fault." : " It needs " + enumerate(needs) + ".")};
  std::size_t index = 0;
  for (const nlohmann::json& step : trace.at("steps")) {
    if (trace.contains("loopStart") && trace.at("loopStart") == index++) lines.emplace_back("  The loop:");
    if (!step.contains("number")) continue;
    lines.push_back("  " + step.at("number").dump() + ". " + step.value("by", "") + ": " + step.value("text", "") +
                    "  (" + step.value("file", result.value("model", "")) + ":" + step.at("line").dump() + ")");
  }
  lines.push_back(trace.value("ending", ""));
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

std::vector<PropertyResult> resultsOf(const nlohmann::json& report) {
  std::vector<PropertyResult> results;
  std::string firstEngine;
  for (const nlohmann::json& json : report.at("results")) {
    PropertyResult result{json.at("property"),
                          {},
                          json.at("verdict"),
                          json.at("expected"),
                          json.value("needs", std::vector<std::string>()),
                          storyOf(json)};
    for (const auto& option : json.at("options").items())
      result.options[option.key()] =
          option.value().is_string() ? option.value().get<std::string>() : option.value().dump();
    for (const nlohmann::json& caveat : json.value("caveats", nlohmann::json::array()))
      result.caveats.push_back({caveat.at("budget"), caveat.at("command")});
    if (firstEngine.empty()) firstEngine = json.at("engine");
    const auto isDecided = [](const PropertyResult& each) {
      return each.verdict == "holds" || each.verdict == "violated";
    };
    if (json.at("engine") == firstEngine) {
      results.push_back(std::move(result));
    } else if (!isDecided(results.back()) && isDecided(result)) {
      results.back() = std::move(result);
    }
  }
  return results;
}

}  // namespace

CheckResult check(const std::string& modelPath, const CheckOptions& options) {
  std::vector<std::string> words = {options.program, "check", modelPath.starts_with('-') ? "./" + modelPath : modelPath,
                                    "--format", "json"};
  words.insert(words.end(), options.arguments.begin(), options.arguments.end());
  const File out = temporaryFile();
  const File errors = temporaryFile();
  const ChildExit ended = runInto(words, out, errors);
  if (!ended.code) throw CheckError("probate: error: ended by signal " + std::to_string(ended.signal));
  const int status = *ended.code;
  if (status != 0 && status != 1 && status != 3) throw CheckError(contentsOf(errors));
  try {
    const nlohmann::json report = nlohmann::json::parse(contentsOf(out));
    CheckResult checked{status, resultsOf(report)};
    for (const nlohmann::json& warning : report.at("warnings")) checked.warnings.push_back(warning.at("message"));
    return checked;
  } catch (const nlohmann::json::exception&) {
    throw CheckError(contentsOf(errors) + "probate: error: " + options.program + " printed no results");
  }
}

std::ostream& operator<<(std::ostream& out, const PropertyResult& result) {
  std::string line = result.property + ": " + result.verdict;
  for (const auto& [name, value] : result.options) line.append(", ").append(name).append(" = ").append(value);
  out << printable(line) << "\n";
  for (const Caveat& caveat : result.caveats)
    out << "Caveat: it does not hold with " << caveat.budget << " = 1. Run: " << printable(caveat.command) << "\n";
  return out << result.story << (result.story.empty() ? "" : "\n");
}

std::ostream& operator<<(std::ostream& out, const CheckResult& checked) {
  std::map<std::string, int> counts;
  for (const PropertyResult& result : checked.results) ++counts[result.verdict];
  out << counted(checked.results.size(), "result");
  for (const auto& [verdict, count] : counts) out << ", " << count << " " << verdict;
  return out;
}

}  // namespace probate
