#include "model/language/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/input_limits.h"
#include "base/text.h"
#include "model/language/go_habits.h"

namespace probate {
namespace {

// Longest first. Go's own symbols are here so that the parser can say what to write in their place.
constexpr auto symbols = std::to_array<std::string_view>(
    {"...", ":=", "==", "!=", "<=", ">=", "&&", "||", "..", "->", "++", "--", "+=", "-=", "(", ")", "[",
     "]",   "{",  "}",  ",",  ":",  ".",  "=",  "<",  ">",  "+",  "-",  "*",  "%",  "!",  "?", "&"});

bool isWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool canEndStatement(const Token& token) {
  constexpr auto enders =
      std::to_array<std::string_view>({")", "]", "}", "break", "continue", "return", "true", "false", "nil", "maybe"});
  if (token.tag == TokenTag::Symbol || token.tag == TokenTag::Reserved) {
    return std::find(enders.begin(), enders.end(), token.text) != enders.end();
  }
  return token.tag != TokenTag::EndOfStatement;
}

class Lexer {
 public:
  Lexer(const Source& source, int file) : source_(source), rest_(source.text()), here_{{1, file}, 1} {}

  LexedText run() {
    while (!rest_.empty()) next();
    endLine();
    tokens_.push_back({TokenTag::EndOfFile, "", tokens_.empty() ? here_ : tokens_.back().where});
    return {std::move(tokens_), std::move(errors_)};
  }

 private:
  void next() {
    const char c = rest_.front();
    if (c == '\n') {
      endLine();
      skip(1);
    } else if (c == ' ' || c == '\t' || c == '\f' || rest_.starts_with("\u00A0")) {
      skip(characterSize());
    } else if (rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      blockComment();
    } else if (c == ';') {
      take(TokenTag::EndOfStatement, 1);
    } else if (c == '"') {
      string();
    } else if (isWordCharacter(c)) {
      wordOrNumber();
    } else {
      symbol();
    }
  }

  void endLine() {
    if (!tokens_.empty() && canEndStatement(tokens_.back())) tokens_.push_back({TokenTag::EndOfStatement, "\n", here_});
  }

  void blockComment() {
    const std::size_t end = rest_.find("*/", 2);
    if (end == std::string_view::npos) {
      report(here_, "this comment is never closed");
      take(TokenTag::Invalid, 2);
      rest_ = {};
      return;
    }
    if (rest_.substr(0, end).find('\n') != std::string_view::npos) endLine();
    skip(end + 2);
  }

  void string() {
    std::string value;
    std::size_t size = 1;
    for (; size < rest_.size() && rest_[size] != '"' && rest_[size] != '\n'; ++size) {
      if (rest_[size] != '\\') {
        value += rest_[size];
        continue;
      }
      const std::size_t escape = size + 1 < rest_.size() ? std::string_view("\"\\nt").find(rest_[size + 1]) : 4;
      if (escape < 4) {
        value += "\"\\\n\t"[escape];
        ++size;
      } else if (reportsOn(here_.line)) {
        const Span backslash{here_.line, here_.column + static_cast<int>(displayWidth(rest_.substr(0, size)))};
        report(backslash, "unknown escape in a string", R"(the escapes are \", \\, \n and \t)");
      }
    }
    if (size < rest_.size() && rest_[size] == '"') {
      take(TokenTag::String, size + 1).text = value;
      return;
    }
    report(here_, "this string is not closed on its line");
    take(TokenTag::Invalid, size + restOfBrokenString(rest_.substr(size)));
  }

  /// How much of the next line belongs to a string that was left open: up to a quote that plainly ends one.
  static std::size_t restOfBrokenString(std::string_view after) {
    const std::string_view line = after.substr(0, after.find('\n', 1));
    const std::size_t quote = line.find('"');
    const bool closes = quote != std::string_view::npos && line.find("//") > quote &&
                        line.find_first_not_of(" \t,)]}{", quote + 1) == std::string_view::npos;
    return closes ? quote + 1 : 0;
  }

  void wordOrNumber() {
    const std::size_t size = std::find_if_not(rest_.begin(), rest_.end(), isWordCharacter) - rest_.begin();
    const bool afterDot = !tokens_.empty() && tokens_.back().tag == TokenTag::Symbol && tokens_.back().text == ".";
    Token& token = take(TokenTag::Word, size);
    if (std::isdigit(static_cast<unsigned char>(token.text.front())) != 0) {
      token.tag = TokenTag::Integer;
      const char* end = token.text.data() + size;
      const auto parsed = std::from_chars(token.text.data(), end, token.number);
      if (parsed.ptr != end || (size > 1 && token.text[0] == '0'))
        report(token.where, fmt::format("'{}' is not a decimal integer", token.text));
      if (parsed.ec != std::errc() || token.number > limits::largestInteger) {
        report(token.where, fmt::format("this integer is beyond the limit of {}", limits::largestInteger));
      }
    } else if (!afterDot && std::count(reservedWords().begin(), reservedWords().end(), token.text) > 0) {
      token.tag = TokenTag::Reserved;
    }
  }

  void symbol() {
    for (const std::string_view candidate : symbols) {
      if (rest_.starts_with(candidate)) {
        take(TokenTag::Symbol, candidate.size());
        return;
      }
    }
    if (reportsOn(here_.line)) reportCharacter();
    take(TokenTag::Invalid, characterSize());
  }

  void reportCharacter() {
    const std::string_view character = rest_.substr(0, characterSize());
    std::string hint = goHabitHint(character);
    if (hint.empty() && character.size() > 1) hint = "outside strings and comments, a model is written in ASCII";
    const std::string line = source_.line(here_.line.number);
    if (std::count(line.begin(), line.end(), '"') % 2 == 1) hint = "a double quote is missing on this line";
    report(here_, fmt::format("unexpected character '{}'", character), hint);
  }

  [[nodiscard]] bool reportsOn(SourceLine line) const {
    return errors_.size() <= mostErrors && !errors_.contains(line.number);
  }

  void report(Span where, const std::string& message, const std::string& hint = "") {
    if (reportsOn(where.line)) errors_.emplace(where.line.number, source_.diagnose(where, message, hint));
  }

  [[nodiscard]] std::size_t characterSize() const {
    return std::find_if_not(rest_.begin() + 1, rest_.end(), continuesCharacter) - rest_.begin();
  }

  Token& take(TokenTag tag, std::size_t size) {
    Token token{tag, std::string(rest_.substr(0, size)), here_};
    token.where.length = static_cast<int>(displayWidth(token.text));
    skip(size);
    return tokens_.emplace_back(std::move(token));
  }

  void skip(std::size_t size) {
    for (const char byte : rest_.substr(0, size)) {
      if (byte == '\n') {
        ++here_.line.number;
        here_.column = 1;
      } else if (!continuesCharacter(byte)) {
        ++here_.column;
      }
    }
    rest_.remove_prefix(size);
  }

  const Source& source_;
  std::string_view rest_;
  Span here_;
  std::vector<Token> tokens_;
  ErrorsByLine errors_;
};

}  // namespace

const std::vector<std::string>& reservedWords() {
  static const std::vector<std::string> words = {"if",     "else",  "for",     "in",    "break", "continue",
                                                 "return", "func",  "var",     "const", "try",   "await",
                                                 "assert", "maybe", "implies", "true",  "false", "nil"};
  return words;
}

LexedText lex(const Source& source, int file) { return Lexer(source, file).run(); }

std::vector<Token> tokenize(const Source& source, int file) { return lex(source, file).tokens; }

std::string spellingOf(std::span<const Token> tokens) {
  std::string text;
  Span previous = tokens.empty() ? Span() : tokens.front().where;
  for (const Token& token : tokens) {
    if (token.tag == TokenTag::EndOfStatement) continue;
    if (token.where.line != previous.line || token.where.column > previous.column + previous.length) text += ' ';
    text += token.tag == TokenTag::String ? quote(token.text) : token.text;
    previous = token.where;
  }
  return text;
}

}  // namespace probate
