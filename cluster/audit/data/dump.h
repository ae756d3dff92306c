#pragma once

#include <vector>

#include "cluster/audit/data/metadata.h"

namespace probate::audit {

/// Objects that were fetched together. What they were fetched by decides what their absence proves.
struct Dump {
  enum class Packaging {
    /// One List.
    List,
    /// A page of one, with more to follow.
    Page,
    /// All the objects of a file that are in no List.
    Loose,
  };

  Packaging form = Packaging::List;
  std::vector<Metadata> objects;
};

}  // namespace probate::audit
