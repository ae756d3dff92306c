#pragma once

// The draws from RapidCheck that the generators of scripts are made of. They work only inside `rc::gen::exec`.

#include <fmt/core.h>
#include <rapidcheck.h>

#include "generators/scripts/recording.h"

namespace probate::draws {

inline int below(std::size_t bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(bound)));
}
inline bool percent(int chance) { return below(100) < chance; }

template <typename Item>
Item among(const std::vector<Item>& items) {
  return items[below(items.size())];
}
inline std::string word(const std::vector<std::string>& words) { return among(words); }

/// Scripts named like "seed-1-run-7", where "run" is the `noun`.
template <typename Generator>
std::vector<Recording> scriptsOf(std::uint64_t seed, int count, std::string_view noun) {
  const rc::Gen<Recording> scripts = rc::gen::exec([] { return Generator().generate(); });
  rc::Random random(seed);
  std::vector<Recording> generated;
  for (int number = 1; number <= count; ++number) {
    generated.push_back(scripts(random.split(), rc::kNominalSize).value());
    generated.back().name = fmt::format("seed-{}-{}-{}", seed, noun, number);
  }
  return generated;
}

}  // namespace probate::draws
