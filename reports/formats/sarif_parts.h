#pragma once

#include "reports/formats/json_output.h"
#include "reports/formats/markup.h"

namespace probate {

inline Json sarifMessage(const std::string& text) { return {{"text", sarifText(text)}}; }

inline Json sarifLocation(std::string_view path, int line) {
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", pathUri(path)}}}, {"region", {{"startLine", std::max(line, 1)}}}}}};
}

inline Json sarifRule(const std::string& id, const std::string& meaning) {
  return {{"id", id}, {"shortDescription", sarifMessage(meaning)}, {"help", sarifMessage(meaning)}};
}

inline std::string sarifDocument(Json run) {
  Json document = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  document["runs"].push_back(std::move(run));
  return jsonText(document) + "\n";
}

}  // namespace probate
