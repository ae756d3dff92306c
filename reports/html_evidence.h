#pragma once

#include <string>

#include "language/comments.h"
#include "reports/entry.h"

namespace probate {

/// The id of an entry's section, and of that of one of its breaches.
std::string anchorOf(const Entry& entry);
std::string anchorOf(const Entry& entry, std::size_t breach);

/// A section for the entry and one for each of its breaches. Those that are `cited` go on paper.
std::string evidenceHtml(const Entry& entry, const Comments& comments, bool cited);

}  // namespace probate
