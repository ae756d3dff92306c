#pragma once

#include <string>

#include "base/source.h"

namespace probate {

/// Counts one level of a recursive walk, and refuses input that would exhaust the stack.
class DepthGuard {
 public:
  /// `source` is a Source or Sources.
  template <typename Files>
  DepthGuard(int& depth, int limit, const Files& source, Span where) : depth_(depth) {
    if (depth_ >= limit) refuse(limit, source, where);
    ++depth_;
  }
  ~DepthGuard() { --depth_; }
  DepthGuard(const DepthGuard&) = delete;
  DepthGuard& operator=(const DepthGuard&) = delete;

  template <typename Files>
  [[noreturn]] static void refuse(int limit, const Files& source, Span where) {
    source.fail(where, "this is nested beyond the limit of " + std::to_string(limit) + " levels",
                "each operator of a chain counts as one: name some of the parts with constants or functions");
  }

 private:
  int& depth_;
};

}  // namespace probate
