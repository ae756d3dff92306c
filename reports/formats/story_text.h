#pragma once

#include <string>

#include "counterexamples/story/story.h"
#include "reports/formats/style.h"

namespace probate {

/// The steps of a story as a table, and its ending. Folded steps are left out unless `everyStep`.
std::string storyText(const Story& story, const Source& source, const Style& style, bool everyStep);

}  // namespace probate
