#pragma once

// A user's text, made safe for each format. All of these take control characters out, and give one line.

#include <string>
#include <string_view>

namespace probate {

/// For HTML too, in elements and in quoted attributes.
std::string xmlText(std::string_view text);

/// For GitHub's Markdown: in a paragraph, a table's cell or inline HTML, but not at the very start of a line. It links
/// nothing and mentions nobody.
std::string markdownText(std::string_view text);

/// For a Mermaid label.
std::string mermaidText(std::string_view text);

/// For a SARIF message, where braces and links have a meaning.
std::string sarifText(std::string_view text);

/// A path as a URI reference.
std::string pathUri(std::string_view path);

/// A Markdown block that no backticks in the text can close. The text must be printable, and end a line.
std::string fenced(const std::string& language, const std::string& text);

/// Several lines, each through `escape`.
std::string escapeLines(std::string_view text, std::string (*escape)(std::string_view));

/// Escapes the text, and turns the model's own `code` in backticks, if it is there, into a code element.
std::string withCode(const std::string& text, const std::string& code, std::string (*escape)(std::string_view));

}  // namespace probate
