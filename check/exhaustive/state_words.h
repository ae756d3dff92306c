#pragma once

// The search's inner loops over the words of a packed state, two words at a time.

#include <cstring>
#include <type_traits>

#include "model/system/state_layout.h"

namespace probate {

/// Calls `work` with the number of words: as a compile-time constant if it is small, so that loops over them unroll.
template <std::size_t Known = 1, typename Work>
void withWordCount(std::size_t words, Work&& work) {
  constexpr std::size_t mostUnrolled = 12;
  if constexpr (Known > mostUnrolled) {
    work(words);
  } else if (words == Known) {
    work(std::integral_constant<std::size_t, Known>());
  } else {
    withWordCount<Known + 1>(words, work);
  }
}

/// The words at `word` and, if there is one, after it.
template <typename Count>
std::uint64_t pairAt(Count words, const StateWord* state, std::size_t word) {
  if (word + 1 == words) return state[word];
  std::uint64_t pair = 0;
  std::memcpy(&pair, state + word, sizeof pair);
  return pair;
}

/// Its high bits are the good ones. Each pair has its own multiplier, so none waits for another.
template <typename Count>
std::uint64_t maskedHash(Count words, const StateWord* state, const StateWord* mask) {
  __extension__ using Product = unsigned __int128;
  std::uint64_t hash = 0;
  for (std::size_t word = 0; word < words; word += 2) {
    const std::uint64_t seed = (word + 1) * 0x9E3779B97F4A7C15U;
    const std::uint64_t multiplier = ((seed ^ (seed >> 30U)) * 0xBF58476D1CE4E5B9U) | 1U;
    const Product product = Product{pairAt(words, state, word) & pairAt(words, mask, word)} * multiplier;
    hash += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }
  return hash;
}

/// Zero if two states agree in the bits of the mask.
template <typename Count>
std::uint64_t differInMask(Count words, const StateWord* a, const StateWord* b, const StateWord* mask) {
  std::uint64_t differences = 0;
  for (std::size_t word = 0; word < words; word += 2)
    differences |= (pairAt(words, a, word) ^ pairAt(words, b, word)) & pairAt(words, mask, word);
  return differences;
}

/// Writes the bits of `state` that `keep` has, and those of `set`.
template <typename Count>
void overlay(Count words, StateWord* out, const StateWord* state, const StateWord* keep, const StateWord* set) {
  for (std::size_t word = 0; word < words; word += 2) {
    const std::uint64_t pair = (pairAt(words, state, word) & pairAt(words, keep, word)) | pairAt(words, set, word);
    if (word + 1 == words) {
      out[word] = static_cast<StateWord>(pair);
    } else {
      std::memcpy(out + word, &pair, sizeof pair);
    }
  }
}

}  // namespace probate
