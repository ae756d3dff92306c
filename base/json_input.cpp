#include "base/json_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/input_limits.h"
#include "base/json_syntax.h"
#include "base/suggestions.h"
#include "base/text.h"

namespace probate {
namespace {

using ParseEvent = Json::parse_event_t;

/// Parses text, and tells `visit` how far into it each event comes.
template <typename Visit>
Json parseWithOffsets(const std::string& text, Visit&& visit) {
  std::istringstream stream(text);
  return Json::parse(stream, [&](int depth, ParseEvent event, const Json& parsed) {
    visit(depth, event, parsed, text.size() - std::max<std::streamsize>(stream.rdbuf()->in_avail(), 0));
    return true;
  });
}

/// The library keeps no positions, so a value's is found by parsing again.
std::size_t offsetOf(const std::string& text, const Json::json_pointer& wanted) {
  std::optional<std::size_t> found;
  Json::json_pointer path;
  // The next index of each open array, or nothing for an object.
  std::vector<std::optional<std::size_t>> open;
  std::string key;
  parseWithOffsets(text, [&](int, ParseEvent event, const Json& parsed, std::size_t offset) {
    if (event == ParseEvent::key) {
      key = parsed.get<std::string>();
    } else if (event == ParseEvent::object_end || event == ParseEvent::array_end) {
      open.pop_back();
      path = path.parent_pointer();
    } else {
      const Json::json_pointer here =
          open.empty() ? path : path / (open.back() ? std::to_string((*open.back())++) : key);
      // The parser has read one character past a number.
      if (here == wanted && !found) found = offset - std::min<std::size_t>(offset, parsed.is_number() ? 2 : 1);
      if (event == ParseEvent::value) return;
      open.push_back(event == ParseEvent::array_start ? std::optional<std::size_t>(0) : std::nullopt);
      path = here;
    }
  });
  return found.value_or(0);
}

/// The line is not shown, since the file may be a dump that was given by mistake.
[[noreturn]] void failAt(const Source& source, std::size_t offset, const std::string& message,
                         const std::string& hint) {
  throw InputError(std::vector<Diagnostic>{{source.path(), source.locate(offset), message, hint}});
}

}  // namespace

std::size_t jsonErrorOffset(const std::string& text) {
  try {
    parseWithOffsets(text, [](int, ParseEvent, const Json&, std::size_t) {});
  } catch (const Json::exception& error) {
    if (const auto* syntax = dynamic_cast<const Json::parse_error*>(&error)) return syntax->byte - 1;
  }
  return 0;
}

std::string withSmallerIntegers(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  return json.is_discarded() ? "" : json.dump();
}

JsonInput JsonInput::parse(const Source& source, std::size_t offset, std::size_t length) {
  const std::string text = source.text().substr(offset, length);
  std::size_t reached = 0;
  try {
    Json root = parseWithOffsets(text, [&](int depth, ParseEvent, const Json&, std::size_t at) {
      reached = at;
      if (depth > limits::nesting)
        failAt(source, offset + at, fmt::format("this is nested beyond the limit of {} levels", limits::nesting), "");
    });
    const auto document = std::make_shared<const Document>(Document{source, offset, length, std::move(root)});
    return {document, document->root, Json::json_pointer()};
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const std::size_t at = syntax != nullptr ? syntax->byte - 1 : reached;
    const bool cutOff = at >= text.size();
    failAt(source, offset + (cutOff ? text.find_last_not_of(" \t\n") + 1 : at),
           cutOff ? "the JSON ends too soon" : "this is not valid JSON",
           length == std::string::npos ? "the file is empty, cut off or of another kind"
                                       : "each case is one whole JSON object on one line");
  }
}

std::optional<JsonInput> JsonInput::find(const std::string& key) const {
  if (!value_->is_object()) fail("should be an object");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return JsonInput(document_, *member, path_ / key);
}

JsonInput JsonInput::operator[](const std::string& key) const {
  const std::optional<JsonInput> member = find(key);
  if (!member) {
    const bool isDump = path_.empty() && value_->contains("apiVersion");
    fail("has no " + quote(key), isDump ? "this looks like a dump or an audit log, which 'probate audit' reads" : "");
  }
  return *member;
}

std::vector<std::string> JsonInput::keys() const {
  if (!value_->is_object()) fail("should be an object");
  std::vector<std::string> keys;
  for (const auto& member : value_->items()) keys.push_back(member.key());
  return keys;
}

std::vector<JsonInput> JsonInput::items() const {
  if (!value_->is_array()) fail("should be an array");
  std::vector<JsonInput> items;
  for (const Json& item : *value_) items.push_back({document_, item, path_ / items.size()});
  return items;
}

std::string JsonInput::string() const {
  if (!value_->is_string()) fail("should be a string");
  return value_->get<std::string>();
}

bool JsonInput::boolean() const {
  if (!value_->is_boolean()) fail("should be true or false");
  return value_->get<bool>();
}

int JsonInput::integer(int least, int most) const {
  if (!value_->is_number_integer() || value_->get<double>() < least || value_->get<double>() > most) {
    fail(fmt::format("should be an integer from {} to {}", least, most));
  }
  return value_->get<int>();
}

std::uint64_t JsonInput::natural() const {
  if (!value_->is_number_unsigned()) fail("should be an integer from 0 up");
  return value_->get<std::uint64_t>();
}

std::vector<std::string> JsonInput::strings() const {
  std::vector<std::string> texts;
  for (const JsonInput& item : items()) texts.push_back(item.string());
  return texts;
}

int JsonInput::oneOf(const std::vector<std::string>& words) const {
  const std::string word = string();
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) fail("cannot be " + quote(word), suggest(word, words, "the possible values are"));
  return static_cast<int>(found - words.begin());
}

void JsonInput::fail(const std::string& problem, const std::string& hint) const {
  const Source& source = document_->source;
  const std::size_t offset = offsetOf(source.text().substr(document_->offset, document_->length), path_);
  failAt(source, document_->offset + offset,
         fmt::format("{} {}", path_.empty() ? "the JSON value" : path_.to_string().substr(1), problem), hint);
}

}  // namespace probate
