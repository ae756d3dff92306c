#pragma once

// A failing schedule as it is saved. docs/traces.md describes the format.

#include "base/json_input.h"
#include "counterexamples/story/story.h"
#include "generators/schedules/schedule.h"
#include "model/tables/properties.h"
#include "model/tables/variant.h"

namespace probate::harness {

struct SavedSchedule {
  BuiltInProperty property = BuiltInProperty::Assertions;
  Schedule schedule;
  /// How far a cache may be behind.
  int lag = 1;
  /// Given for a mismatch with a model, which has no `property`: the settings that choose its variant.
  std::optional<std::vector<Setting>> variant;
};

/// An object with the members "first" and "schedule".
Json scheduleJson(const Schedule& schedule);
/// Throws InputError.
Schedule parseSchedule(const JsonInput& json);

/// The story is there for people, and is not read back.
std::string scheduleFileText(const SavedSchedule& saved, const Story& story);

/// Throws InputError.
SavedSchedule parseScheduleFile(const Source& source);

}  // namespace probate::harness
