#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "model/language/lexer.h"
#include "model/language/model_file.h"
#include "tests/support/checking.h"
#include "tests/support/generated_models.h"
#include "tests/support/process.h"

namespace probate::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<Diagnostic> diagnosticsOf(const Source& source) {
  try {
    compileModel(source);
  } catch (const InputError& error) {
    return error.diagnostics();
  }
  return {};
}

std::vector<int> errorLinesOf(const std::string& text) {
  std::vector<int> lines;
  for (const Diagnostic& each : diagnosticsOf({"m.probate", text})) lines.push_back(each.where.line.number);
  return lines;
}

/// As "name:line:column message".
std::vector<std::string> briefly(const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> texts;
  texts.reserve(diagnostics.size());
  for (const Diagnostic& each : diagnostics) {
    texts.push_back(std::filesystem::path(each.path).filename().string() + ":" +
                    std::to_string(each.where.line.number) + ":" + std::to_string(each.where.column) + " " +
                    each.message);
  }
  return texts;
}

std::vector<std::string> splitIntoLines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string textOfLines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

/// Just the lines that end in `//!` must have an error, however the text is indented.
void expectErrorsAsMarked(const std::string& text) {
  std::vector<std::string> lines = splitIntoLines(text);
  std::vector<int> marked;
  for (int i = 0; i < std::ssize(lines); ++i) {
    if (lines[i].ends_with("//!")) marked.push_back(i + 1);
  }
  EXPECT_EQ(errorLinesOf(text), marked) << text << errorsOf(text);
  for (std::string& line : lines) line.insert(0, "\t");
  EXPECT_EQ(errorLinesOf(textOfLines(lines)), marked) << "indented:\n" << text;
  for (std::string& line : lines) line.erase(0, line.find_first_not_of(" \t"));
  EXPECT_EQ(errorLinesOf(textOfLines(lines)), marked) << "not indented:\n" << text << errorsOf(textOfLines(lines));
}

TEST(Recovery, EachErrorHasItsOwnPlaceAndCaret) {
  EXPECT_EQ(errorsOf("const = 1\nactor a {\n  get(db\n  n := 1 # one\n}\n"),
            "m.probate:1:7: error: expected the constant's name, found '='\n"
            "    1 | const = 1\n"
            "      |       ^\n"
            "m.probate:3:9: error: expected ',' or ')', found the end of the line\n"
            "    3 |   get(db\n"
            "      |         ^\n"
            "m.probate:4:10: error: unexpected character '#'\n"
            "    4 |   n := 1 # one\n"
            "      |          ^\n"
            "  hint: comments start with //\n");
}

TEST(Recovery, GoesOnAtDeclarationsFieldsBudgetsClausesAndStatements) {
  expectErrorsAsMarked(R"(contoller c for App { reconcile(req) { } } //!
kind App {
  spec.a bool //!
  spec.b: bool
  spec.c: 1 //!
}
faults {
  lag 1, //!
  errors: 1,
  restarts = 1 //!
}
controller d for App {
  own Secret //!
  watches Secret //!
  reconcile(req) {
    n++ //!
    update(&o) //!
    if true {
      retryOnConflict(func() error {
        return ) //!
      })
    } else {
      var x bool //!
    }
  }
  workers , //!
}
actor a {
  finalizers "a" "b" //!
  finalizers "c"
  assert ] //!
}
always "p" true //!
)");
}

TEST(Recovery, TheLexerGoesOnToo) {
  const std::string text = R"(const a = 'text'
const b = "é\q\w"
const c = 007
const d = 99999999999
const e = "open
const f = "closed"
const = 1
/* never closed
const = 2)";
  EXPECT_THAT(briefly(diagnosticsOf({"m.probate", text})),
              ElementsAre("m.probate:1:11 unexpected character '''", "m.probate:2:13 unknown escape in a string",
                          "m.probate:3:11 '007' is not a decimal integer", StartsWith("m.probate:4:11 this integer"),
                          "m.probate:5:11 this string is not closed on its line", StartsWith("m.probate:7:7 expected"),
                          "m.probate:8:1 this comment is never closed"));
  for (const std::string& odd : {text, std::string("\"\\"), std::string("\"a\\\n"), std::string("\xFF@")})
    EXPECT_EQ(tokenize({"m.probate", odd}).back().tag, TokenTag::EndOfFile);
}

TEST(Recovery, OneMistakeGivesOneError) {
  for (const char* statement : {
           "get(db //!",
           "get(db)) //!",
           "x := [a b, //!\n    c,\n    d\n  ]",
           "list(Secret, labels: {\"a\" \"b\"}) //!",
           "if x == \"open { //!\n    get(db)\n  }",
           "x := \"two //!\n    lines\"",
           "if x //!\n  {\n    get(db)\n  }",
           "if x //!\n    get(db)\n  }",
           "if x {\n    get(db)\n  }\n  else { //!\n    get(db)\n  }",
           "if x = 1 { //!\n    get(db)\n  } else if y {\n    get(db)\n  }",
           "switch x.(type) { //!\n  case 1:\n    get(db)\n  default:\n    get(db)\n  }",
           "for i := 0; i < 3; i++ { //!\n    get(db)\n  }",
           "x := a\n    && b //!\n    && c",
           "const n = 1 //!",
           "switch x {\n  case 1 //!\n    get(db)\n  default:\n    get(db)\n  }",
           "defer func(n int) { //!\n    get(db)\n  }(1)",
       }) {
    const std::string body = std::string("{\n  ") + statement + "\n  var last: bool\n  get(db)\n}\n";
    expectErrorsAsMarked("actor a " + body + "const = 1 //!\n");
    expectErrorsAsMarked("controller c for App {\nreconcile(req) " + body + "owns Secret\n}\nkind 1 //!\n");
  }
  for (const char* declaration : {
           "actor a {\n  if x {\n    get(db)\n}\nactor b { //!\n  get(db)\n}",
           "controller c for App {\n  reconcile(req) {\n    get(db)\n  owns Secret //!\n  owns App\n}",
           "actor a {\n  get(db) }\n  get(db) //!\n  var x: bool\n  get(db)\n}",
           "actor a //!\n{\n  get(db)\n}",
           "kind App\n  spec.a: bool //!\n  spec.b: bool\n}",
           "controller c for App {\n  reconcil(req) { //!\n    get(db)\n  }\n}",
           "controller c {\n  owns Secret //!\n  filter true\n  reconcile(req) { }\n}",
           "object o: Secret \"a/b\" belongsTo db,\nfaults {\n  lag: 1 //!\n  errors: 1\n}",
       }) {
    expectErrorsAsMarked(std::string(declaration) + "\nconst = 1 //!\n");
  }
  expectErrorsAsMarked("const = 1 //!\nactor a { //!\n  if x {\n    get(db)\n}\n");
}

TEST(Recovery, AModelThatDoesNotParseGetsNoTypeErrors) {
  expectErrorsAsMarked("const a = missing\nactor x { assert 1 }\nconst = 1 //!\n");
}

TEST(Recovery, StopsAfterTwentyErrorsAndSaysSo) {
  const auto times = [](int count, const std::string& text) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
  };
  for (const char* line : {"const = 1\n", "@\n", "import \"nothing\"\n"}) {
    EXPECT_EQ(diagnosticsOf({"m.probate", times(20, line)}).back().where.line.number, 20) << line;
    for (const int count : {21, 20'000}) {
      const std::vector<Diagnostic> errors = diagnosticsOf({"m.probate", times(count, line)});
      ASSERT_EQ(errors.size(), 21) << line;
      EXPECT_EQ(errors[19].where.line.number, 20);
      EXPECT_EQ(render(errors[20]), "m.probate: error: there are more errors: only the first 20 are shown\n");
    }
  }
  EXPECT_EQ(errorLinesOf("actor a {\n" + times(20'000, ")\nget(db)\n") + "}").size(), 21);
  EXPECT_THAT(errorLinesOf("actor a { " + times(20'000, "if x { ) }; ") + "}"), ElementsAre(1));
  EXPECT_THAT(errorLinesOf("apiVersion: v1\n" + times(20'000, "a: b\n")), ElementsAre(1));
}

TEST(Recovery, ReportsTheErrorsOfAllFilesAndThenTheirWarnings) {
  Scratch scratch;
  scratch.write("a.probate", "import \"b.probate\"\nconst a = \xE9\nimport \"m.probate\"\n");
  scratch.write("b.probate", "\n\nkind 1\n");
  scratch.write("yaml.probate", "apiVersion: v1\nkind: Secret\nmetadata: {}\n");
  scratch.write("binary.probate", std::string(4, '\0'));
  const std::string model = scratch.write("m.probate", R"(const = 1
import "a.probate"
import "absent.probate"
import "yaml.probate"
import "binary.probate"
actor { })");
  EXPECT_THAT(
      briefly(diagnosticsOf({model, readText(model)})),
      ElementsAre(StartsWith("m.probate:1:7 expected"), StartsWith("m.probate:3:8 there is no file"),
                  StartsWith("binary.probate:1:0 this is not a text file"), StartsWith("m.probate:6:7 expected"),
                  StartsWith("b.probate:3:6 expected"), StartsWith("a.probate:2:11 unexpected character"),
                  StartsWith("a.probate:3:8 these imports form a cycle"),
                  "yaml.probate:1:1 this looks like YAML, not a Probate model", StartsWith("a.probate:2:0 ")));
  const Finished finished = runProbate({"check", model});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::AllOf(HasSubstr("    3 | kind 1\n"), HasSubstr("a.probate:2: warning: ")));
}

TEST(Recovery, ATypeErrorComesWithTheWarningsToo) {
  const std::vector<Diagnostic> found = diagnosticsOf({"m.probate", "// caf\xE9\nconst a = missing\n"});
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].message, "unknown name 'missing'");
  EXPECT_TRUE(found[1].isWarning);
}

struct Example {
  std::vector<std::string> lines;
  /// The tokens of each declaration, without the ends of statements.
  std::vector<std::vector<Token>> declarations;
};

std::vector<Example> examplesToBreak() {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(projectFile("examples"))) {
    if (entry.path().extension() == ".probate") paths.insert(entry.path());
  }
  std::vector<Example> examples;
  for (const std::string& path : paths) {
    const Source source(path, readText(path));
    Example& example = examples.emplace_back(Example{splitIntoLines(source.text())});
    for (const Token& token : tokenize(source)) {
      if (token.tag == TokenTag::EndOfStatement || token.tag == TokenTag::EndOfFile) continue;
      if (token.where.column == 1 && token.tag != TokenTag::Symbol) example.declarations.emplace_back();
      example.declarations.back().push_back(token);
    }
  }
  return examples;
}

TEST(RecoveryProperty, EachOfSeveralMistakesIsReportedAtItsLineAndNoOtherLineIs) {
  const std::vector<Example> examples = examplesToBreak();
  // Wherever one of these is put, its line cannot be right.
  const std::vector<std::string> pieces = {"@",  "'x'",   "09",    "\"\\q\"", "\"",   "& ",
                                           "++", ") ) )", "] ] ]", ": : :",   "= = ="};
  forAllCases(1000, [&](const Pick& pick) {
    const Example& example = examples[pick(static_cast<int>(examples.size()))];
    std::vector<std::string> lines = example.lines;
    std::set<int> broken;
    std::set<int> expected;
    for (int mistakes = 1 + pick(8); mistakes > 0; --mistakes) {
      const int declaration = pick(static_cast<int>(example.declarations.size()));
      if (!broken.insert(declaration).second) continue;
      const std::vector<Token>& tokens = example.declarations[declaration];
      const Span where = tokens[1 + pick(static_cast<int>(tokens.size()) - 1)].where;
      std::string& line = lines[where.line.number - 1];
      const std::string& piece = pieces[pick(static_cast<int>(pieces.size()))];
      // A lone quote could pair up with one in a comment.
      if (piece == "\"") line.erase(std::min(line.find(" //"), line.size()));
      line.insert(where.column - 1, " " + piece + " ");
      expected.insert(where.line.number);
    }
    const std::string text = textOfLines(lines);
    require(errorLinesOf(text) == std::vector(expected.begin(), expected.end()),
            "expected lines " + testing::PrintToString(expected) + ", and got\n" + errorsOf(text));
  });
}

// A missing token may show only further down, so here the line is not known.
TEST(RecoveryProperty, AMissingBracketOrQuoteGivesOneError) {
  const std::vector<Example> examples = examplesToBreak();
  forAllCases(1000, [&](const Pick& pick) {
    const Example& example = examples[pick(static_cast<int>(examples.size()))];
    std::vector<Span> places;
    for (const std::vector<Token>& tokens : example.declarations) {
      for (const Token& token : tokens) {
        if (token.tag == TokenTag::String || token.text.find_first_of("()[]{}") == 0) places.push_back(token.where);
      }
    }
    const Span where = places[pick(static_cast<int>(places.size()))];
    std::vector<std::string> lines = example.lines;
    std::string& line = lines[where.line.number - 1];
    line.erase(where.column - 1 + pick(2) * (where.length - 1), 1);
    const std::string text = textOfLines(lines);
    require(errorLinesOf(text).size() == 1, line + "\n" + errorsOf(text));
  });
}

}  // namespace
}  // namespace probate::test
