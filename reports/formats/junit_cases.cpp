#include "reports/formats/junit_cases.h"

#include <fmt/core.h>

#include "reports/formats/markup.h"

namespace probate {

void TestCases::add(const std::string& path, const std::string& name, const std::string& element,
                    const std::string& message, const std::string& body) {
  const std::string attribute = element == "system-out" ? "" : fmt::format(R"( message="{}")", xmlText(message));
  xml_ += fmt::format(
      "    <testcase classname=\"{0}\" name=\"{1}\" file=\"{0}\">\n      <{2}{3}>{4}</{2}>\n    </testcase>\n",
      xmlText(path), xmlText(name), element, attribute, escapeLines(body, xmlText));
  ++counts_[element];
  ++counts_["all"];
}

void TestCases::addCounts(const TestCases& other) {
  for (const auto& [element, count] : other.counts_) counts_[element] += count;
}

std::string TestCases::suite(const std::string& name, const std::string& properties, const std::string& warnings) {
  return fmt::format("  <testsuite name=\"{}\" {}>\n{}{}    <system-err>{}</system-err>\n  </testsuite>\n",
                     xmlText(name), attributes(), properties, xml_, warnings);
}

std::string TestCases::document(const std::string& suites) {
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"probate\" {}>\n{}</testsuites>\n",
                     attributes(), suites);
}

std::string TestCases::attributes() {
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", counts_["all"], counts_["failure"],
                     counts_["error"], counts_["skipped"]);
}

}  // namespace probate
