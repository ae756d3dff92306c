#pragma once

#include <z3++.h>

#include <mutex>
#include <optional>
#include <thread>

#include "base/limits.h"

namespace probate {

/// Thrown in place of a query beyond those allowed. Counting queries, not seconds, keeps a check repeatable.
struct OutOfQueries : std::exception {};

bool isOutOfMemory(const z3::exception& error);

/// A Z3 context that the time limit, the memory limit and Ctrl-C interrupt.
class Session {
 public:
  explicit Session(Limits& limits);

  z3::context& context() { return context_; }
  /// Z3's incremental solver for finite domains, which bit-blasts to its SAT core.
  z3::solver newSolver();

  /// Whether it is satisfiable. Throws LimitReached, for Z3's own "unknown" too.
  bool check(z3::solver& solver, const z3::expr_vector& assumptions);
  /// Throws LimitReached if one has been.
  void poll();
  void allowQueries(std::size_t more) { lastQuery_ = queries_ + more; }
  [[nodiscard]] std::size_t queries() const { return queries_; }

 private:
  void watch(const std::stop_token& stop);

  Limits& limits_;
  z3::context context_;
  std::size_t queries_ = 0;
  std::optional<std::size_t> lastQuery_;
  std::mutex mutex_;
  std::optional<LimitReached> reached_;
  std::jthread watchdog_;
};

}  // namespace probate
