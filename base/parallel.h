#pragma once

#include <cstddef>
#include <functional>

namespace probate {

/// Calls `work` for each index below `count`, on up to `threads` threads, of which the caller's is one. Indices are
/// handed out in order. Once a call throws, no more are begun and `cancel` is called, so that it can stop those under
/// way; that first exception is then thrown from here.
void parallelFor(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work,
                 const std::function<void()>& cancel = {});

}  // namespace probate
