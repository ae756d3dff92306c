#include "base/time.h"

#include <fmt/core.h>

namespace probate::audit {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }

/// Whether the text starts like the pattern, in which 0 is any digit and _ is any character.
bool startsLike(std::string_view text, std::string_view pattern) {
  if (text.size() < pattern.size()) return false;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '0' ? !isDigit(text[i]) : pattern[i] != '_' && pattern[i] != text[i]) return false;
  }
  return true;
}

int twoDigits(std::string_view text, std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; }

}  // namespace

std::optional<Time> parseTime(std::string_view text) {
  namespace chrono = std::chrono;
  constexpr std::string_view wholeSeconds = "0000-00-00_00:00:00";
  if (!startsLike(text, wholeSeconds)) return std::nullopt;
  const auto date =
      chrono::year(twoDigits(text, 0) * 100 + twoDigits(text, 2)) / twoDigits(text, 5) / twoDigits(text, 8);
  if (!date.ok()) return std::nullopt;
  Time time = chrono::sys_days(date) + chrono::hours(twoDigits(text, 11)) + chrono::minutes(twoDigits(text, 14)) +
              chrono::seconds(twoDigits(text, 17));
  text.remove_prefix(wholeSeconds.size());
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    for (int unit = 100'000; startsLike(text, "0"); unit /= 10, text.remove_prefix(1))
      time += Duration((text[0] - '0') * unit);
  }
  if (text.empty() || text == "Z" || text == "z") return time;
  const bool hasColon = startsLike(text, "_00:00");
  if ((text[0] != '+' && text[0] != '-') || (!hasColon && !startsLike(text, "_0000"))) return std::nullopt;
  const chrono::minutes offset(twoDigits(text, 1) * 60 + twoDigits(text, hasColon ? 4 : 3));
  return text[0] == '+' ? time - offset : time + offset;
}

std::string exactTimeText(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(std::chrono::floor<std::chrono::milliseconds>(time - day));
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

std::string timeText(Time time) {
  const std::string exact = exactTimeText(time);
  return exact.substr(0, exact.rfind('.')) + "Z";
}

std::string durationText(Duration duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  if (seconds < 2 * minute) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
  if (seconds < 2 * hour) return fmt::format("{:.0f} min", seconds / minute);
  return seconds < 2 * day ? fmt::format("{:.0f} h", seconds / hour) : fmt::format("{:.0f} days", seconds / day);
}

}  // namespace probate::audit
