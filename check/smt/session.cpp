#include "check/smt/session.h"

#include <chrono>
#include <condition_variable>
#include <string_view>

namespace probate {

bool isOutOfMemory(const z3::exception& error) { return std::string_view(error.msg()) == "out of memory"; }

Session::Session(Limits& limits) : limits_(limits), watchdog_([this](const std::stop_token& stop) { watch(stop); }) {}

z3::solver Session::newSolver() {
  z3::solver solver(context_, "QF_FD");
  // Z3 would otherwise install a handler of its own for every query.
  solver.set("ctrl_c", false);
  return solver;
}

void Session::watch(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(20), [&] { return stop.stop_requested(); })) {
    try {
      limits_.poll();
      // Z3 counts its memory for the whole process.
      limits_.requireRoomFor(Z3_get_estimated_alloc_size());
    } catch (const LimitReached& limit) {
      reached_ = limit;
    }
    // An interrupt reaches only a query that is running, so it is sent again and again.
    if (reached_) context_.interrupt();
  }
}

void Session::poll() {
  const std::lock_guard lock(mutex_);
  if (reached_) throw LimitReached(*reached_);
}

bool Session::check(z3::solver& solver, const z3::expr_vector& assumptions) {
  poll();
  limits_.poll(1);
  if (queries_ == lastQuery_) throw OutOfQueries();
  ++queries_;
  const z3::check_result answer = solver.check(assumptions);
  poll();
  if (answer == z3::unknown) throw LimitReached(LimitReached::Kind::Solver);
  return answer == z3::sat;
}

}  // namespace probate
