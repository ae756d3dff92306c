#pragma once

// What a model declares of an object, in one form for the model's state and for the server's JSON.

#include "cluster/harness/model/binding.h"

namespace probate::harness {

using RealObjects = std::map<ObjectKey, Stored>;

struct PartValue {
  enum class Sort {
    /// The model has a word for it.
    Known,
    /// It has none, so no state of the model has this value.
    Unknown,
    /// The data of a Secret or ConfigMap, of which a model's string is only a symbol.
    Data,
    /// A UID that no object has now.
    Token,
  };

  /// Unless it is Known, it is never shown.
  std::string text;
  Sort sort = Sort::Known;

  bool operator==(const PartValue&) const = default;
};

/// By a part's name, such as "the finalizer example.com/cleanup". A part that is zero is left out, so an object that
/// does not exist has none.
using Content = std::map<std::string, PartValue>;

struct ContentChange {
  Content before;
  Content after;
};

Content contentOf(const Binding& binding, Name name, const Records& records);
/// `real` says which UIDs are current.
Content contentOf(const Binding& binding, Name name, const Stored& object, const RealObjects& real);

/// A clause for each part in which the two results differ. Of data and tokens, it only counts whether they change.
std::vector<std::string> differences(const ContentChange& model, const ContentChange& real);
/// The parts that change, with their new values.
std::string changeText(const ContentChange& change);
/// Enough of that to tell one write of a run from the next, and the same for a real write as for the model's.
std::string effectText(const Binding& binding, Name name, const ContentChange& change);

/// The object with the changes that the model makes to it between two states.
Json withChanges(Json object, const Binding& binding, Name name, const Records& before, const Records& after,
                 const RealObjects& real);

}  // namespace probate::harness
