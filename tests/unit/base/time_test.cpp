#include "base/time.h"

#include <gtest/gtest.h>

namespace probate::test {
namespace {

constexpr Time tenOClock{std::chrono::seconds(1'767'261'600)};

TEST(Time, IsReadInEverySpelling) {
  for (const char* text : {"2026-01-01T10:00:00Z", "2026-01-01t10:00:00z", "2026-01-01 10:00:00+00:00",
                           "2026-01-01 10:00:00", "2026-01-01T11:30:00+01:30", "2026-01-01T09:00:00-0100",
                           "2026-01-01 10:00:00.000000000 Z", "2026-01-01T09:59:60Z"})
    EXPECT_EQ(parseTime(text), tenOClock) << text;
  EXPECT_EQ(parseTime("2026-01-01T10:00:00.5"), tenOClock + Duration(500'000));
  EXPECT_EQ(parseTime("2026-01-01T10:00:00.123456789Z"), tenOClock + Duration(123'456));
}

TEST(Time, WhatIsNoTimeIsRefused) {
  for (const char* text : {"", "2026-01-01", "2026-01-01x99:99:99", "2026-01-01x10:00:00Z", "2026-01-01T24:00:00Z",
                           "2026-01-01T10:60:00Z", "2026-02-29T10:00:00Z", "2026-01-01T10:00:00+99:00",
                           "2026-01-01T10:00:00+01:00 or so", "26-01-01T10:00:00Z", "999999999-01-01T10:00:00Z"})
    EXPECT_EQ(parseTime(text), std::nullopt) << text;
}

TEST(Time, IsWrittenWithoutRoundingUp) {
  EXPECT_EQ(timeText(tenOClock - Duration(1)), "2026-01-01T09:59:59Z");
  EXPECT_EQ(exactTimeText(tenOClock - Duration(1)), "2026-01-01T09:59:59.999Z");
  EXPECT_EQ(exactTimeText(parseTime("0001-01-01T00:00:00.25Z").value()), "0001-01-01T00:00:00.250Z");
}

}  // namespace
}  // namespace probate::test
