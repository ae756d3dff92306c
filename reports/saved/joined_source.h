#pragma once

// The migration for saved results that have no `declarations`. Those hold a model as one text, with its imports at the
// end and its lines numbered straight through. The model was valid when it was saved, so a skim of its tokens finds
// what reports need, whatever the language has become since.

#include "reports/results/model_info.h"

namespace probate {

struct JoinedSource {
  Sources sources;
  /// By file, the lines of the joined text that come before its first.
  std::vector<int> linesBefore;
};

JoinedSource splitJoinedSource(const Source& joined);

Declarations skimDeclarations(const Sources& sources);

}  // namespace probate
