#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "audit/data/dump.h"

namespace probate::audit {

/// An object's place in a snapshot.
using Index = std::size_t;

/// All the dumps as one cluster: the latest copy of each object, and what the dumps could have held.
class Snapshot {
 public:
  explicit Snapshot(std::vector<Dump> dumps);

  [[nodiscard]] std::size_t size() const { return objects_.size(); }
  const Object& operator[](Index index) const { return objects_[index]; }
  [[nodiscard]] Index indexOf(const Object& object) const { return &object - objects_.data(); }

  [[nodiscard]] std::optional<Index> find(const ObjectKey& key) const;
  [[nodiscard]] std::span<const Object> inNamespace(const std::string& space) const;
  [[nodiscard]] std::span<const Object> named(const std::string& space, const std::string& name) const;

  /// Nothing if neither the kind nor its objects tell.
  [[nodiscard]] std::optional<bool> isClusterScoped(const Kind& kind) const;
  /// Whether an object of this kind that the dependent could name would be here if it existed.
  [[nodiscard]] bool couldHold(const Kind& kind, Index dependent) const;
  /// The snapshot was taken no earlier.
  [[nodiscard]] Time latest() const { return latest_; }

 private:
  using KindIn = std::pair<Kind, std::string>;

  void noteList(const std::vector<Object>& objects);
  void noteLoose(const std::vector<Object>& objects);
  void keepLatest(std::vector<Dump>& dumps);

  /// In the order of their keys.
  std::vector<Object> objects_;
  std::map<Kind, bool> clusterScoped_;
  std::set<KindIn> listed_;
  std::set<Kind> listedEverywhere_;
  /// The names of the objects that each had a file to themselves.
  std::map<KindIn, std::set<std::string>> alone_;
  Time latest_;
};

}  // namespace probate::audit
