#include "cluster/conformance/step_lines.h"

#include <fmt/core.h>

#include "base/text.h"

namespace probate {
namespace {

/// What a call asks for, beside its object.
std::vector<std::string> detailsOf(const Operation& step) {
  std::vector<std::string> details;
  const auto add = [&details](std::string_view words, const std::optional<std::string>& text) {
    if (text) details.push_back(fmt::format("{} {}", words, quote(*text)));
  };
  for (const std::string& finalizer : step.content.finalizers) add("with the finalizer", finalizer);
  for (const Owner& owner : step.content.owners) add("owned by", owner.key.name);
  add("adding the finalizer", step.edit.addFinalizer);
  add("removing the finalizer", step.edit.removeFinalizer);
  if (step.edit.addOwner) add("adding the owner", step.edit.addOwner->key.name);
  add("removing the owner", step.edit.removeOwner);
  add("with the data", step.edit.data);
  add("with the label", step.edit.label);
  add("with the status", step.edit.status);
  if (step.policy != Policy::Default) details.emplace_back(nameOf(step.policy));
  if (!step.uidOf.empty()) details.emplace_back("checking the UID");
  if (step.isLocked()) details.emplace_back("checking the version");
  return details;
}

std::string callText(const Operation& step) {
  if (step.isSettle()) return "settle";
  const std::vector<std::string> details = detailsOf(step);
  return fmt::format("{} {}{}: {}", step.name(), step.verb == Verb::List ? step.listed.kind.name : step.id,
                     details.empty() ? "" : " (" + join(details, ", ") + ")", step.result);
}

std::string overlapText(const Recording& recording, std::size_t step) {
  const Overlap& own = recording.steps[step].overlap;
  std::vector<std::string> later;
  for (std::size_t other = step + 1; other < recording.endOfRound(step); ++other) {
    if (recording.steps[other].overlap.sent < own.replied) later.push_back(std::to_string(other + 1));
  }
  std::string text = own.delay == Delay::Collector ? ", while any delete of it by the collector is delayed" : "";
  if (later.empty()) return text;
  return text + fmt::format(", {} during step{} {}", own.delay == Delay::Call ? "delayed" : "still under way",
                            later.size() == 1 ? "" : "s", enumerate(later));
}

}  // namespace

std::vector<std::string> stepLines(const Recording& recording) {
  std::vector<std::string> lines;
  lines.reserve(recording.steps.size());
  for (const Operation& step : recording.steps) {
    lines.push_back(fmt::format("{}. {}{}{}", lines.size() + 1,
                                step.isInRound() ? fmt::format("client {}: ", step.overlap.client) : "", callText(step),
                                overlapText(recording, lines.size())));
  }
  return lines;
}

}  // namespace probate
