#include "cluster/client/yaml.h"

#include <fmt/core.h>
#include <libfyaml.h>

#include <charconv>
#include <map>

#include "language/limits.h"

namespace probate {
namespace {

std::string textOf(fy_token* token) {
  std::size_t length = 0;
  const char* text = fy_token_get_text(token, &length);
  return {text, length};
}

Json scalarOf(fy_token* token) {
  std::string text = textOf(token);
  if (token != nullptr && fy_token_scalar_style(token) != FYSS_PLAIN) return text;
  if (text.empty() || text == "null" || text == "~") return nullptr;
  if (text == "true" || text == "false") return text == "true";
  // Only what reads back the same, so that a token of digits loses nothing.
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? Json(number) : Json(std::move(text));
}

class YamlReader {
 public:
  explicit YamlReader(const Source& source) : source_(source) {
    fy_diag_cfg quiet{};
    fy_diag_cfg_default(&quiet);
    diagnostics_.reset(fy_diag_create(&quiet));
    fy_diag_set_collect_errors(diagnostics_.get(), true);
    const fy_parse_cfg settings{
        .flags = static_cast<fy_parse_cfg_flags>(FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION),
        .diag = diagnostics_.get()};
    parser_.reset(fy_parser_create(&settings));
    if (!parser_ || fy_parser_set_string(parser_.get(), source.text().data(), source.text().size()) != 0)
      throw std::bad_alloc();
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() { fy_parser_event_free(parser_.get(), event_); }

  void run(const std::function<void(Json&&, int)>& visit) {
    while (advance() != FYET_STREAM_END) {
      if (event_->type != FYET_DOCUMENT_START) continue;
      advance();
      const int start = line_;
      visit(value(0), start);
    }
  }

 private:
  struct Anchored {  // NOLINT(bugprone-exception-escape): the check misreads the constructor of Json.
    Json value;
    std::size_t size = 0;
  };

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(std::vector<Diagnostic>{{source_.path(), {.line = line_}, problem}});
  }

  fy_event_type advance() {
    fy_parser_event_free(parser_.get(), std::exchange(event_, nullptr));
    event_ = fy_parser_parse(parser_.get());
    if (event_ == nullptr) {
      void* position = nullptr;
      const fy_diag_error* error = fy_diag_errors_iterate(diagnostics_.get(), &position);
      if (error != nullptr) line_ = error->line;
      fail(fmt::format("this is neither YAML nor JSON: {}", error != nullptr ? error->msg : "it cannot be read"));
    }
    if (const fy_mark* mark = fy_event_start_mark(event_)) line_ = mark->line + 1;
    return event_->type;
  }

  /// The value that starts at the current event, which is left at its last.
  Json value(int depth) {
    if (depth > limits::nesting) fail(fmt::format("values are nested beyond the limit of {} levels", limits::nesting));
    if (event_->type == FYET_ALIAS) return aliased(textOf(event_->alias.anchor));
    const fy_event_type type = event_->type;
    fy_token* anchor = event_->scalar.anchor;
    if (type == FYET_SEQUENCE_START) anchor = event_->sequence_start.anchor;
    if (type == FYET_MAPPING_START) anchor = event_->mapping_start.anchor;
    const std::string name = textOf(anchor);
    const std::size_t before = size_;
    Json result = type == FYET_SCALAR ? scalarOf(event_->scalar.value) : Json::array();
    size_ += 1 + (result.is_string() ? result.get_ref<const std::string&>().size() / 16 : 0);
    if (type == FYET_MAPPING_START) result = mapping(depth);
    while (type == FYET_SEQUENCE_START && advance() != FYET_SEQUENCE_END) result.push_back(value(depth + 1));
    if (!name.empty()) anchors_[name] = {result, size_ - before};
    return result;
  }

  Json mapping(int depth) {
    Json result = Json::object();
    while (advance() != FYET_MAPPING_END) {
      const Json key = value(depth + 1);
      advance();
      Json member = value(depth + 1);
      if (key != "<<") {
        result[key.is_string() ? key.get<std::string>() : key.dump()] = std::move(member);
        continue;
      }
      for (const Json& merged : member.is_array() ? member : Json::array({member})) {
        for (const auto& each : merged.items()) result.emplace(each.key(), Json(each.value()));
      }
    }
    return result;
  }

  Json aliased(const std::string& name) {
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) fail("an alias names no earlier anchor");
    size_ += found->second.size;
    copied_ += found->second.size;
    if (copied_ > limits::aliasedValues)
      fail(fmt::format("aliases expand to more than the limit of {} values", limits::aliasedValues));
    return found->second.value;
  }

  const Source& source_;
  std::unique_ptr<fy_diag, void (*)(fy_diag*)> diagnostics_{nullptr, fy_diag_destroy};
  std::unique_ptr<fy_parser, void (*)(fy_parser*)> parser_{nullptr, fy_parser_destroy};
  fy_event* event_ = nullptr;
  int line_ = 1;
  std::map<std::string, Anchored> anchors_;
  /// The values made so far, a long string counting as several, and those of them that aliases made.
  std::size_t size_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace

void forEachYamlDocument(const Source& source, const std::function<void(Json&&, int)>& visit) {
  YamlReader(source).run(visit);
}

}  // namespace probate
