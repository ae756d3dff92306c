#include "reports/formats/html_evidence.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/formats/diagram.h"
#include "reports/formats/json_output.h"
#include "reports/formats/markup.h"
#include "reports/wording/evidence.h"
#include "reports/wording/phrases.h"

namespace probate {
namespace {

std::string stepHtml(const StoryStep& step, std::size_t index, const std::vector<Lane>& lanes, bool inLoop) {
  std::string marks;
  if (step.trouble != Trouble::None) marks = fmt::format("<b class=\"mark\">{}</b> ", markOf(step.trouble));
  if (step.exchange == Traffic::CachedRead) marks += "<i>from its cache:</i> ";
  const std::size_t lane = laneOf(lanes, step);
  return fmt::format(
      "<li class=\"step {}{}{}{}\" data-step=\"{}\" style=\"--lane:{}\"><span class=\"number\">{}</span>"
      "<span class=\"arrow\"></span><span class=\"action\"><span class=\"by\">{}: </span>{}</span>"
      "<span class=\"outcome\">{}{} <small>line&nbsp;{}</small></span></li>\n",
      exchangeNames.at(codeOf(step.exchange)), step.number == 0 ? " folded" : "",
      step.trouble == Trouble::None ? "" : " trouble", inLoop ? " looped" : "", index, lane,
      step.number == 0 ? "\u00B7" : std::to_string(step.number), xmlText(lanes[lane].title), xmlText(step.action),
      marks, xmlText(step.outcome), step.line);
}

std::string diagramHtml(const Model& model, const Story& story) {
  const std::vector<Lane> lanes = lanesOf(model, story);
  std::string html =
      fmt::format("<div class=\"diagram\" style=\"--lanes:{}\"><div class=\"lanes\" aria-hidden=\"true\"><span></span>",
                  lanes.size());
  for (const Lane& lane : lanes)
    html += fmt::format("<span class=\"lane\">{}<small>{}</small></span>", xmlText(lane.title), lane.role);
  html += "<span class=\"server\">API server</span></div>\n<ol>\n";
  for (std::size_t index = 0; index < story.steps.size(); ++index) {
    if (index == story.loopStart)
      html += "<li class=\"loop looped\"><b>\u21BB LOOP: these steps repeat for ever</b></li>\n";
    html += stepHtml(story.steps[index], index, lanes, story.loopStart && index >= *story.loopStart);
  }
  return html + "</ol></div>\n";
}

/// The stepper's data. With no `<` in it, nothing can end its element early.
std::string storyScript(const Story& story) {
  std::string json;
  for (const char c : jsonText(storyJson(story), -1)) json += c == '<' ? "\\u003c" : std::string(1, c);
  return "<script type=\"application/json\">" + json + "</script>\n";
}

std::string storyHtml(const Model& model, const Story& story) {
  std::string html;
  if (!story.causes.empty()) html += "<p>" + xmlText(join(story.causes, " ")) + "</p>\n";
  if (!story.steps.empty()) html += diagramHtml(model, story);
  return html + "<p class=\"ending\">" + xmlText(story.ending) + "</p>\n" + storyScript(story);
}

std::string detailsHtml(const Entry& entry) {
  std::string html;
  for (const Entry& each : entry.breaches())
    html += fmt::format("<dt>Breach</dt><dd><a href=\"#{}\">How it {}</a></dd>", anchorOf(each),
                        breachText(entry.variant(), *each.breach));
  for (const Detail& detail : detailsOf(entry)) {
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", detail.label,
                        detail.isCommand ? "<code>" + xmlText(detail.text) + "</code>" : xmlText(detail.text));
  }
  return html;
}

}  // namespace

std::string anchorOf(const Entry& entry) {
  const std::string anchor = fmt::format("m{}-v{}-p{}", entry.modelIndex, entry.variantIndex, entry.propertyIndex);
  return entry.breach == nullptr ? anchor : fmt::format("{}-{}", anchor, nameOf(entry.breach->fault));
}

std::string evidenceHtml(const Entry& entry, const Comments& comments, bool cited) {
  const Result& result = entry.result();
  const std::string condition = conditionOf(entry.model(), result.property);
  return fmt::format(
      "<section class=\"evidence{}\" id=\"{}\" tabindex=\"-1\">\n<h3><span class=\"sign {}\">{}</span> {}</h3>\n"
      "<p class=\"meaning\">Required: {}</p>\n<p class=\"verdict\">{}</p>\n{}<dl>{}</dl>\n"
      "<p class=\"back\"><a href=\"#m{}-matrix\">Back to the matrix</a></p></section>\n",
      cited ? " cited" : "", anchorOf(entry), nameOf(result.verdict), signOf(result.verdict), xmlText(headingOf(entry)),
      withCode(meaningText(entry.model(), comments, result.property), condition, xmlText),
      withCode(verdictText(result), condition, xmlText),
      result.counterexample ? storyHtml(entry.model(), result.counterexample->story) : "", detailsHtml(entry),
      entry.modelIndex);
}

}  // namespace probate
