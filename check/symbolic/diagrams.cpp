#include "check/symbolic/diagrams.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

namespace probate::symbolic {

Diagram Branches::restOf(LocalState local) const {
  std::size_t low = 0;
  for (std::size_t high = size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if ((*this)[middle].local < local) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < size() && (*this)[low].local == local ? (*this)[low].rest : noStates;
}

Diagrams::Diagrams(Limits& limits, MemoryAccount& memory)
    : limits_(limits), nodes_(memory), unions_(memory), intersections_(memory), differences_(memory) {
  // One word is half a branch, so no node is taken for `endOfState`.
  const std::uint32_t end = 0;
  nodes_.intern({});
  nodes_.intern({&end, 1});
}

void Diagrams::poll() {
  constexpr std::size_t workBetweenPolls = 20'000;
  limits_.poll();
  if (work_ >= lastWork_) throw OutOfWork();
  nextPoll_ = std::min(work_ + workBetweenPolls, lastWork_);
}

void Diagrams::add(LocalState local, Diagram rest) {
  if (rest == noStates) return;
  open_.push_back(local);
  open_.push_back(rest);
}

Diagram Diagrams::finish(std::size_t start) {
  const Diagram diagram = open_.size() == start ? noStates : nodes_.intern(Words(open_).subspan(start));
  open_.resize(start);
  return diagram;
}

Diagram Diagrams::from(std::span<Branch> branches) {
  std::sort(branches.begin(), branches.end());
  const std::size_t start = open_.size();
  for (auto each = branches.begin(); each != branches.end();) {
    Branch joined = *each;
    for (++each; each != branches.end() && each->local == joined.local; ++each)
      joined.rest = either(joined.rest, each->rest);
    add(joined.local, joined.rest);
  }
  return finish(start);
}

Diagram Diagrams::either(Diagram a, Diagram b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == noStates) return b;
  if (const Diagram known = unions_.find({a, b}); known != ResultCache::unknown) return known;
  const Branches left = (*this)[a];
  const Branches right = (*this)[b];
  spend(left.size() + right.size());
  const std::size_t start = open_.size();
  std::size_t j = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (; j < right.size() && right[j].local < left[i].local; ++j) add(right[j].local, right[j].rest);
    const bool isShared = j < right.size() && right[j].local == left[i].local;
    add(left[i].local, isShared ? either(left[i].rest, right[j++].rest) : left[i].rest);
  }
  for (; j < right.size(); ++j) add(right[j].local, right[j].rest);
  return unions_.add({a, b}, finish(start));
}

Diagram Diagrams::both(Diagram a, Diagram b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == noStates) return a;
  if (const Diagram known = intersections_.find({a, b}); known != ResultCache::unknown) return known;
  const Branches left = (*this)[a];
  const Branches right = (*this)[b];
  spend(left.size() + right.size());
  const std::size_t start = open_.size();
  for (std::size_t i = 0, j = 0; i < left.size(); ++i) {
    while (j < right.size() && right[j].local < left[i].local) ++j;
    if (j < right.size() && right[j].local == left[i].local) add(left[i].local, both(left[i].rest, right[j].rest));
  }
  return intersections_.add({a, b}, finish(start));
}

Diagram Diagrams::without(Diagram a, Diagram b) {
  if (a == b || a == noStates) return noStates;
  if (b == noStates) return a;
  if (const Diagram known = differences_.find({a, b}); known != ResultCache::unknown) return known;
  const Branches left = (*this)[a];
  const Branches right = (*this)[b];
  spend(left.size() + right.size());
  const std::size_t start = open_.size();
  for (std::size_t i = 0, j = 0; i < left.size(); ++i) {
    while (j < right.size() && right[j].local < left[i].local) ++j;
    const bool isShared = j < right.size() && right[j].local == left[i].local;
    add(left[i].local, isShared ? without(left[i].rest, right[j].rest) : left[i].rest);
  }
  return differences_.add({a, b}, finish(start));
}

double Diagrams::count(Diagram diagram) const {
  std::unordered_map<Diagram, double> counts = {{noStates, 0}, {endOfState, 1}};
  const std::function<double(Diagram)> countOf = [&](Diagram part) {
    if (const auto known = counts.find(part); known != counts.end()) return known->second;
    const Branches branches = (*this)[part];
    double sum = 0;
    for (std::size_t i = 0; i < branches.size(); ++i) sum += countOf(branches[i].rest);
    return counts[part] = sum;
  };
  return countOf(diagram);
}

}  // namespace probate::symbolic
