#include "base/time.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

namespace probate {

std::optional<Time> parseTime(std::string_view text) {
  // RFC 3339 allows these spellings, which cctz does not know.
  std::string spelled(text);
  constexpr std::size_t afterDate = std::string_view("2026-12-25").size();
  if (text.size() > afterDate && (text[afterDate] == ' ' || text[afterDate] == 't')) spelled[afterDate] = 'T';
  if (text.ends_with('z')) spelled.back() = 'Z';

  static const std::string withOffset = "%E4Y-%m-%dT%H:%M:%E*S %Ez";
  static const std::string withoutOffset = "%E4Y-%m-%dT%H:%M:%E*S";
  const cctz::time_zone utc = cctz::utc_time_zone();
  Time time;
  if (cctz::parse(withOffset, spelled, utc, &time) || cctz::parse(withoutOffset, spelled, utc, &time)) return time;
  return std::nullopt;
}

std::string timeText(Time time) { return cctz::format("%E4Y-%m-%dT%H:%M:%SZ", time, cctz::utc_time_zone()); }

std::string exactTimeText(Time time) { return cctz::format("%E4Y-%m-%dT%H:%M:%E3SZ", time, cctz::utc_time_zone()); }

std::string durationText(Duration duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  if (seconds < 2 * minute) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
  if (seconds < 2 * hour) return fmt::format("{:.0f} min", seconds / minute);
  return seconds < 2 * day ? fmt::format("{:.0f} h", seconds / hour) : fmt::format("{:.0f} days", seconds / day);
}

}  // namespace probate
