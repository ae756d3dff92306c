#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "base/text.h"
#include "reports/formats/markup.h"
#include "reports/formats/story_text.h"
#include "reports/formats/writers.h"
#include "reports/results/compare_engines.h"
#include "reports/wording/conclusion.h"
#include "tests/support/checking.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Conclusion conclusionOf(const Report& report) { return conclude(report, 0, Comments(report.models[0].model.sources)); }

/// What a program prints for a file with this text.
std::string readBy(std::vector<std::string> command, const std::string& text) {
  Scratch scratch;
  command.push_back(scratch.write("report", text));
  const Finished finished = runProgram(command);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

std::string xpath(const std::string& xml, const std::string& expression) {
  return readBy({"xmllint", "--xpath", expression}, xml);
}

std::string asGitHubShowsIt(const std::string& markdown) {
  return readBy({"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"}, markdown);
}

/// The Secret goes in the design "bad", and in "fair" on a weekend.
constexpr const char* threeDesigns = R"(
  option day: "work", "weekend", "holiday"
  option design: "bad", "fair", "good", "untried"
  skip if design == "untried" && day != "work"
  object s: Secret "ns/s"
  actor a { if design == "bad" || design == "fair" && day == "weekend" { delete(s) } }
  always "stays": s.exists)";

TEST(Conclusion, SaysSafeOnlyOfWhatWasChecked) {
  EXPECT_THAT(conclusionOf(Checked(threeDesigns).report()).headline,
              ElementsAre("Safe: good.", "Safe as far as checked: untried.",
                          R"(Safe only in part: fair, with day = "work" or "holiday".)", "Not safe: bad."));
  const Checked workdays(threeDesigns, {{{"day", "work"}, {"design", "fair"}}});
  EXPECT_THAT(conclusionOf(workdays.report()).headline, ElementsAre("Safe as far as checked: fair."));
  EXPECT_THAT(conclusionOf(workdays.report()).designs[0].safeText,
              HasSubstr(R"(with day = "work". It was not checked with day = "weekend" or "holiday".)"));
  const Checked oneProperty(threeDesigns, {{{"design", "bad"}}, {"converges"}});
  EXPECT_THAT(conclusionOf(oneProperty.report()).headline, ElementsAre("Safe as far as checked: bad."));
  EXPECT_THAT(conclusionOf(oneProperty.report()).notes, testing::Contains(HasSubstr("--property left out 8")));
}

TEST(Conclusion, QuotesTheModelsCommentsAndOwnsUpToWhatItIgnores) {
  const std::string text = R"(// Copyright 2026. All rights reserved.

// Is it // safe?

option design:
  // Does nothing.
  "a//b",
  "c", // Does as little.
  "d", "e" // Is about neither.
object s: Secret "ns/s"
ignore "converges" because "it is slow")";
  const Checked checked(text);
  EXPECT_EQ(Comments(checked.model().sources).opening(), "Is it // safe?");
  const Conclusion conclusion = conclusionOf(checked.report());
  std::vector<std::string> descriptions;
  descriptions.reserve(conclusion.designs.size());
  for (const Assessment& design : conclusion.designs) descriptions.push_back(design.term.description);
  EXPECT_THAT(descriptions, ElementsAre("Does nothing.", "Does as little.", "", ""));
  EXPECT_THAT(conclusion.headline, ElementsAre("Safe as far as checked: a//b, c, d and e."));
  EXPECT_THAT(conclusion.notes, testing::Contains("The model ignores converges, because it is slow."));
}

TEST(Conclusion, NeverCallsWhatIsNotProvedSafe) {
  EXPECT_THAT(conclusionOf(Checked(threeDesigns, {}, randomly({1, 20})).report()).headline,
              ElementsAre("Not proved: good and untried.", "Not safe: bad and fair."));
  const SearchMethod stopped{[](const Query& query, Limits&) {
    return Exploration{.outcomes = std::vector<GoalOutcome>(query.goals.size(), StoppedByLimit{}),
                       .limit = LimitReached(LimitReached::Kind::Deadline)};
  }};
  const Checked unknown(threeDesigns, {{}, {"stays"}}, stopped);
  EXPECT_THAT(conclusionOf(unknown.report()).headline, ElementsAre("Not proved: bad, fair, good and untried."));
  EXPECT_EQ(xpath(junitReport(unknown.report(), {}), "string(/testsuites/@errors)"), "10\n");

  const Checked nothing("object s: Secret \"ns/s\"\nignore \"converges\" because \"slow\"", {{}, {"converges"}});
  EXPECT_THAT(conclusionOf(nothing.report()).headline, ElementsAre("Not proved."));

  const SearchMethod blind{[](const Query& query, Limits&) {
    return Exploration{std::vector<GoalOutcome>(query.goals.size(), Proved{}), true};
  }};
  const Checked wrong(threeDesigns, {{}, {"stays"}}, blind);
  const Checked honest(threeDesigns, {{}, {"stays"}});
  EXPECT_THAT(conclusionOf(compareEngines({wrong.report(), honest.report()})).headline, ElementsAre("No conclusion."));
}

TEST(Conclusion, DoesNotGeneraliseOverSkippedCombinations) {
  const Checked checked(R"(
    option design: "only"; option x: 1, 2; option y: 1, 2
    skip if x == 2 && y == 2
    object s: Secret "ns/s")");
  EXPECT_EQ(conclusionOf(checked.report()).designs[0].safeWith, " with x = 1; or x = 2, y = 1");
}

TEST(Html, CarriesWhatAHoldsRestsOn) {
  const std::string text = readText(projectFile("tests/litmus/ignore-and-skip.probate"));
  const Checked checked(text + "\nactor idler {\n  await false\n  assert false\n}\n");
  const std::string unreached = std::to_string(std::count(text.begin(), text.end(), '\n') + 4);
  EXPECT_THAT(htmlReport(checked.report(), {}),
              AllOf(HasSubstr("because " + checked.model().ignores[0].reason),
                    HasSubstr("unreached lines</dt><dd>" + unreached), HasSubstr("Probate " + toolVersion()),
                    HasSubstr("seed 1"),
                    HasSubstr(readBy({"sha256sum"}, checked.model().sources.main().text()).substr(0, 64))));
}

TEST(Junit, FailsOnlyWhatIsUnexpected) {
  const Checked checked(std::string(threeDesigns) + R"(
    expect violated "stays" if design == "bad" || design == "untried"
    ignore "converges" because "it is slow")");
  const std::string xml = junitReport(checked.report(), {});
  EXPECT_EQ(xpath(xml,
                  "concat(/*/@tests, ' ', count(//testcase), ' ', /*/@failures, ' ', count(//failure), ' ', "
                  "//skipped/@message)"),
            "81 81 2 2 ignored, because it is slow\n");
  EXPECT_THAT(xpath(xml, "string(//testcase[contains(@name, 'fair')]/failure)"),
              HasSubstr("1  a  delete s  s is gone"));
  EXPECT_THAT(xpath(xml, "string(//testcase[contains(@name, 'untried')]/failure/@message)"),
              HasSubstr("expects it to be violated"));
}

TEST(Sarif, HasACodeFlowOnTheModelsLines) {
  const std::string quickstart = readText(projectFile("examples/quickstart.probate"));
  const auto runOf = [](const std::string& text) {
    const nlohmann::json log = nlohmann::json::parse(sarifReport(Checked(text).report(), {}));
    EXPECT_EQ(log["version"], "2.1.0");
    return log["runs"][0];
  };
  const nlohmann::json run = runOf(replaced(quickstart, "expect violated", "// "));
  ASSERT_EQ(run["results"].size(), 1);
  const nlohmann::json& result = run["results"][0];
  EXPECT_EQ(result["level"], "error");
  EXPECT_FALSE(result.contains("suppressions"));
  EXPECT_EQ(run["tool"]["driver"]["rules"][result["ruleIndex"].get<int>()]["id"], "no-owned-secret-survives");
  std::vector<int> lines;
  for (const nlohmann::json& step : result["codeFlows"][0]["threadFlows"][0]["locations"]) {
    if (step["importance"] == "essential") lines.push_back(step["location"]["physicalLocation"]["region"]["startLine"]);
  }
  EXPECT_THAT(lines, ElementsAre(29, 34, 19, 23));
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["region"]["startLine"], 19) << "the line of the cause";
  EXPECT_THAT(runOf(quickstart)["results"], testing::IsEmpty()) << "GitHub makes an alert of an expected violation too";
  EXPECT_EQ(pathUri("./my models/a#1.probate"), "my%20models/a%231.probate");
  EXPECT_EQ(pathUri("/c:d"), "file:///c%3Ad");
}

TEST(Sarif, KeepsToWhatCodeScanningTakes) {
  const Checked checked(std::string(threeDesigns) + "\n// " + std::string(3000, '{') + "\npossible \"long\": s.exists");
  const nlohmann::json run = nlohmann::json::parse(sarifReport(checked.report(), {}))["runs"][0];
  for (const nlohmann::json& rule : run["tool"]["driver"]["rules"])
    EXPECT_THAT(rule["fullDescription"]["text"].get<std::string>(),
                testing::SizeIs(AllOf(testing::Gt(0), testing::Le(1024))));
  std::set<std::string> hashes;
  for (const nlohmann::json& result : run["results"])
    hashes.insert(result["partialFingerprints"]["primaryLocationLineHash"].get<std::string>());
  EXPECT_EQ(hashes.size(), 4) << "one for each violated variant, though all are on one line";

  Report many{.audit = AuditResult{.paths = {"dump"}, .objects = 1}};
  many.audit->findings.assign(5001, {.severity = Severity::Note});
  many.audit->findings.back().severity = Severity::Error;
  const nlohmann::json capped = nlohmann::json::parse(sarifReport(many, {}))["runs"][0];
  EXPECT_EQ(capped["results"].size(), 5000);
  EXPECT_EQ(capped["results"][0]["level"], "error");
  EXPECT_THAT(capped["invocations"].dump(), HasSubstr("shows no more: 1 result."));
}

TEST(Junit, HasNoNameTwice) {
  Report audit{.audit = AuditResult{.paths = {"dump"}, .objects = 1}};
  audit.audit->findings.resize(3);
  const Checked checked(threeDesigns);
  for (const Report& report : {audit, Report{.models = {checked.report().models[0], checked.report().models[0]}}}) {
    const std::string xml = junitReport(report, {});
    const std::regex names("<testcase classname=[^ ]*( #2.)? name=\"[^\"]*");
    std::set<std::string> distinct;
    for (auto match = std::sregex_iterator(xml.begin(), xml.end(), names); match != std::sregex_iterator(); ++match)
      distinct.insert(match->str());
    EXPECT_EQ(std::to_string(distinct.size()) + "\n", xpath(xml, "count(//testcase)"));
  }
}

TEST(Conclusion, MergesFlawsThatGoWrongAtOneLine) {
  const Checked checked(readText(projectFile("examples/percona.probate")),
                        {{{"design", "all-after"}, {"scenario", "finished-backup"}}});
  const std::vector<Flaw> flaws = conclusionOf(checked.report()).designs.at(0).flaws;
  ASSERT_EQ(flaws.size(), 1);
  EXPECT_EQ(flaws[0].entry.result().property, "deletion-completes");
  EXPECT_EQ(flaws[0].alike.at(0).result().property, "converges");
}

TEST(Conclusion, OffersOnlyADesignAsARemedyAndSaysWhereItFails) {
  EXPECT_EQ(remedyText(Checked(threeDesigns, {{}, {"stays"}}).report(), 0, 0, 0),
            R"(Every checked property holds with design = "fair", "good" or "untried", as long as the other options )"
            R"(stay as they are here. But "fair" fails with day = "weekend".)");
  EXPECT_EQ(remedyText(Checked(threeDesigns, {{{"design", "fair"}}, {"stays"}}).report(), 0, 1, 0), "");
  EXPECT_EQ(remedyText(Checked(replaced(threeDesigns, "design", "scenario"), {{}, {"stays"}}).report(), 0, 0, 0), "");
}

TEST(Terminal, LeadsWithWhatIsUnexpectedAndHasNoColumnForWhatAlwaysHolds) {
  const Checked checked(std::string(threeDesigns) + R"(
    never "deleted": deleted(s)
    expect violated "stays" if design == "bad" || design == "fair" && day == "weekend")");
  const std::string text = textReport(checked.report(), {.stories = Stories::One});
  EXPECT_THAT(text,
              testing::ContainsRegex("^[^\n]*\n\nUnexpected:\n  deleted is violated [^\n]*, and in 3 more variants"));
  EXPECT_LT(text.find("\ndeleted is violated"), text.find("\nstays is violated"));
  EXPECT_THAT(text, AllOf(HasSubstr("never deleted -+"), Not(HasSubstr("converges -+")),
                          testing::ContainsRegex("Holds in every variant: .*converges")));
}

TEST(Terminal, KeepsItsColumnsWhateverTheFilesAreCalled) {
  for (const std::size_t length : {8, 24, 32, 200}) {
    const std::string home = std::string(length, 'a') + ".probate";
    const StoryStep step{"externalSecrets",
                         "updateStatus database",
                         "finalizer postgres-operator.example.com/finalizer added",
                         {home, 7},
                         1};
    Story story{.steps = {step, step}};
    story.steps[1].place.path = "parts/" + std::string(length, 'b') + ".probate";
    std::set<std::size_t> columns;
    std::istringstream lines(storyText(story, home, {}, false));
    for (std::string line; std::getline(lines, line);) {
      EXPECT_LE(line.size(), Style().width) << line;
      if (line.ends_with('7')) columns.insert(line.rfind("  "));
    }
    EXPECT_EQ(columns.size(), 1) << length;
  }
}

TEST(Markdown, HasTheConclusionTheMatrixAndFoldedDiagrams) {
  const Checked checked(readText(projectFile("examples/quickstart.probate")));
  const std::string html = asGitHubShowsIt(markdownReport(checked.report(), {.stories = Stories::One}));
  EXPECT_THAT(html, testing::ContainsRegex("<strong>Safe: owner-reference.</strong>.*<table>.*violated.*</table>.*"
                                           "<details>.*language-mermaid.*sequenceDiagram.*STALE READ.*</details>"));
  EXPECT_THAT(markdownReport(checked.report(), {.stories = Stories::None}), Not(HasSubstr("<details>")));
}

TEST(MarkdownSlow, FitsACommentAndKeepsWhatIsUnexpected) {
  std::vector<std::string> values;
  values.reserve(300);
  for (int i = 0; i < 300; ++i) values.push_back(fmt::format("\"{}{}\"", std::string(200, '|'), i));
  const Checked checked(
      fmt::format("// {}\n\noption design: {}, \"last\"\n", std::string(100'000, '*'), join(values, ", ")) + R"(
    object s: Secret "ns/s"
    actor a { delete(s) }
    always "stays": s.exists
    expect violated "stays" if design != "last")",
      {{}, {"stays"}});
  const std::string markdown = markdownReport(checked.report(), {.stories = Stories::All});
  EXPECT_LE(markdown.size(), commentBytes);
  EXPECT_THAT(markdown, AllOf(HasSubstr("| last |"), HasSubstr("(design = \"last\")</summary>"),
                              HasSubstr("**Failed**"), HasSubstr("Left out to fit a comment")));

  const Checked small(threeDesigns);
  const Report many{.models = std::vector<ModelResult>(300, small.report().models[0])};
  EXPECT_LE(markdownReport(many, {.stories = Stories::All}).size(), commentBytes);
  EXPECT_THAT(markdownReport(many, {.stories = Stories::All}), testing::ContainsRegex("Left out.* [0-9]+ models"));
}

class Markup : public testing::Test {
 protected:
  [[nodiscard]] std::string in(decltype(Format::write) write) const {
    return write(checked_.report(), {.stories = Stories::All});
  }
  /// As it should reach a reader.
  [[nodiscard]] std::string hostileText() const { return printable(checked_.model().ignores[0].reason); }

 private:
  Checked checked_{readText(projectFile("tests/markup.probate"))};
};

TEST_F(Markup, DrivesNoTerminalInAnyFormat) {
  for (const Format& format : formatTable)
    EXPECT_THAT(in(format.write), Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\u009B")))) << format.name;
  EXPECT_EQ(printable("a\xFF\xC3z\xED\xA0\x80\xC0\xAF\u00E9\U0001F600"),
            "a\uFFFD\uFFFDz\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\u00E9\U0001F600");
}

TEST_F(Markup, ComesOutOfJunitAsItWentIn) {
  EXPECT_EQ(xpath(in(junitReport), "string(//skipped/@message)"), "ignored, because " + hostileText() + "\n");
}

TEST_F(Markup, IsNoPlaceholderOrLinkInSarif) {
  const std::string message = nlohmann::json::parse(in(sarifReport))["runs"][0]["results"][0]["message"]["text"];
  EXPECT_THAT(message, AllOf(HasSubstr("{{0}}"), HasSubstr("\\[l\\](http")));
}

TEST_F(Markup, MakesNoElementInMarkdown) {
  const std::string html = asGitHubShowsIt(in(markdownReport));
  std::map<std::string, int> tags;
  const std::regex tag("<([^ >]*)");
  for (auto match = std::sregex_iterator(html.begin(), html.end(), tag); match != std::sregex_iterator(); ++match)
    ++tags[(*match)[1]];
  const std::set<std::string> ours = {"blockquote", "code", "details", "h2",  "h3",      "li",    "p",
                                      "pre",        "span", "strong",  "sub", "summary", "table", "tbody",
                                      "td",         "th",   "thead",   "tr",  "ul"};
  for (const auto& [name, count] : tags) {
    if (name.starts_with('/')) continue;
    EXPECT_TRUE(ours.contains(name)) << name;
    EXPECT_EQ(count, tags.at("/" + name)) << name;
  }
  EXPECT_EQ(tags["td"], 2 * tags["th"]);
  EXPECT_THAT(replaced(html, "\u2060", ""), HasSubstr("because " + xmlText(hostileText())));
  EXPECT_THAT(std::regex_replace(html, std::regex("<pre>.*\n"), ""), Not(HasSubstr("@team")));
}

TEST_F(Markup, IsNoSyntaxInMermaid) {
  const std::regex statement(R"(  (end|loop for ever|rect rgba\([0-9, .]*\)|((actor|participant) \w+ as|)"
                             R"(Note over \w+:|\w+--?(>>|x)\w+:) ([^#;:<>%$`{}"]|#[0-9]+;|<br/>)*))");
  std::istringstream markdown(in(markdownReport));
  int statements = 0;
  bool inDiagram = false;
  for (std::string line; std::getline(markdown, line);) {
    inDiagram = inDiagram && line != "```";
    EXPECT_TRUE(!inDiagram || std::regex_match(line, statement)) << line;
    statements += inDiagram ? 1 : 0;
    inDiagram = inDiagram || line == "sequenceDiagram";
  }
  EXPECT_GT(statements, 10);
}

}  // namespace
}  // namespace probate::test
