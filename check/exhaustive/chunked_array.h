#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

#include "base/limits.h"

namespace probate {

/// Uninitialised plain items. A large array asks for huge pages, since a search reads it at random.
template <typename Item>
class LargeArray {
 public:
  LargeArray() = default;
  explicit LargeArray(std::size_t size) : size_(size) {
    constexpr std::size_t hugePage = std::size_t{2} << 20;
    constexpr std::size_t cacheLine = 64;
    const std::size_t bytes = size * sizeof(Item);
    void* memory = nullptr;
    if (posix_memalign(&memory, bytes >= hugePage ? hugePage : cacheLine, bytes) != 0) throw std::bad_alloc();
    if (bytes >= hugePage) madvise(memory, bytes, MADV_HUGEPAGE);
    items_.reset(static_cast<Item*>(memory));
  }

  [[nodiscard]] Item* data() const { return items_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(Item* items) const { std::free(items); }
  };

  std::unique_ptr<Item, Free> items_;
  std::size_t size_ = 0;
};

/// Rows of `width` items that grow a chunk at a time, so that memory never doubles and nothing moves.
template <typename Item>
class ChunkedArray {
 public:
  explicit ChunkedArray(MemoryAccount& memory, std::size_t width = 1) : memory_(memory), width_(width) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Item* row(std::size_t index) const { return chunks_[index / chunkRows] + index % chunkRows * width_; }
  Item& operator[](std::size_t index) const { return *row(index); }

  /// Makes room for this many more rows. Throws LimitReached.
  void reserve(std::size_t rows) {
    constexpr std::size_t mostChunksAtOnce = 256;
    while (size_ + rows > chunks_.size() * chunkRows) {
      const std::size_t more = std::clamp<std::size_t>(chunks_.size() / 8, 1, mostChunksAtOnce);
      memory_.charge(more * chunkRows * width_ * sizeof(Item));
      Item* items = blocks_.emplace_back(more * chunkRows * width_).data();
      for (std::size_t chunk = 0; chunk < more; ++chunk) chunks_.push_back(items + chunk * chunkRows * width_);
    }
  }

  /// Keeps the memory.
  void clear() { size_ = 0; }

  /// These need reserved room.
  Item* addRow() { return row(size_++); }
  void add(const Item& item) { *addRow() = item; }
  /// Without a branch, so it needs room either way.
  void addIf(bool wanted, const Item& item) {
    *row(size_) = item;
    size_ += wanted ? 1 : 0;
  }

 private:
  static constexpr std::size_t chunkRows = 4096;

  MemoryAccount& memory_;
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<LargeArray<Item>> blocks_;
  std::vector<Item*> chunks_;
};

}  // namespace probate
