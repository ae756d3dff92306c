#pragma once

#include "cluster/harness/draft/observations.h"
#include "cluster/harness/run/job.h"

namespace probate::harness {

/// Gathers observations from runs.
class Observer {
 public:
  /// Where a write was first made.
  struct Sighting {
    std::size_t write = 0;
    Schedule schedule;
    StepName step;
  };

  void learnFrom(const Outcome& outcome);
  /// The writes of Go programs whose lines have not been asked for yet.
  std::vector<Sighting> takeUnlocated();
  void noteLine(const Sighting& sighting, const Place& place, const std::string& code);
  /// It has no namespace and no operator's name.
  [[nodiscard]] Observations observations() const;

 private:
  /// A name that only one run has had is taken for a random one.
  [[nodiscard]] bool recurs(const ObjectKey& key) const { return runs_ == 1 || runsWith_.at(key) > 1; }

  Observations all_;
  std::map<WriteShape, std::size_t> indices_;
  std::map<ObjectKey, std::size_t> runsWith_;
  std::vector<Sighting> unlocated_;
  std::size_t runs_ = 0;
  std::size_t located_ = 0;
};

}  // namespace probate::harness
