#pragma once

#include <string>

#include "reports/results/entry.h"
#include "reports/wording/comments.h"

namespace probate {

/// The id of the entry's section.
std::string anchorOf(const Entry& entry);

/// That section. Those that are `cited` go on paper.
std::string evidenceHtml(const Entry& entry, const Comments& comments, bool cited);

}  // namespace probate
