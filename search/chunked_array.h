#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "properties/limits.h"

namespace probate {

/// Rows of `width` items that grow a chunk at a time, so that memory never doubles and nothing moves.
template <typename Item>
class ChunkedArray {
 public:
  explicit ChunkedArray(MemoryAccount& memory, std::size_t width = 1) : memory_(memory), width_(width) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Item* row(std::size_t index) const {
    return chunks_[index / chunkRows]->data() + index % chunkRows * width_;
  }
  Item& operator[](std::size_t index) const { return *row(index); }

  /// After this the next `addRow` or `add` cannot throw LimitReached.
  void reserveRow() {
    if (size_ < chunks_.size() * chunkRows) return;
    memory_.charge(chunkRows * width_ * sizeof(Item));
    chunks_.push_back(std::make_unique<std::vector<Item>>(chunkRows * width_));
  }

  Item* addRow() {
    reserveRow();
    return row(size_++);
  }
  void add(const Item& item) { *addRow() = item; }

 private:
  static constexpr std::size_t chunkRows = 4096;

  MemoryAccount& memory_;
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<std::unique_ptr<std::vector<Item>>> chunks_;
};

}  // namespace probate
