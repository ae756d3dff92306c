#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace probate {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

/// RFC 3339, with a space allowed for its T, as YAML libraries write it. A time without an offset is in UTC.
std::optional<Time> parseTime(std::string_view text);

/// "2026-12-25T10:10:13Z", and with its fraction "2026-12-25T10:10:13.829Z".
std::string timeText(Time time);
std::string exactTimeText(Time time);

/// "0.3 s", "12 min", "5 h", "40 days".
std::string durationText(Duration duration);

}  // namespace probate
