#include "base/decoder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/diagnostic.h"

namespace probate::test {
namespace {

/// UTF-16 or UTF-32, by the type of the units.
template <typename Unit>
std::string bytesOfUnits(std::basic_string_view<Unit> units, bool isBigEndian) {
  std::string bytes;
  for (const Unit unit : units) {
    for (std::size_t i = 0; i < sizeof(Unit); ++i)
      bytes += static_cast<char>(unit >> (8 * (isBigEndian ? sizeof(Unit) - 1 - i : i)));
  }
  return bytes;
}

/// Also expects the same from a Decoder that is given the bytes in small pieces.
DecodedText decodedBothWays(std::string_view bytes) {
  DecodedText whole = decodeText("f", bytes);
  for (const std::size_t size : {1, 2, 3, 7}) {
    Decoder decoder;
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += size) decoder.decode(bytes.substr(at, size), text);
    decoder.finish(text);
    EXPECT_EQ(text, whole.text) << size;
    const DecodingWarning expected = whole.warning.value_or(DecodingWarning());
    EXPECT_EQ(decoder.warning().value_or(DecodingWarning()).line, expected.line) << size;
    EXPECT_EQ(decoder.warning().value_or(DecodingWarning()).message, expected.message) << size;
  }
  return whole;
}

std::string warningAbout(std::string_view bytes) {
  const std::optional<DecodingWarning> warning = decodedBothWays(bytes).warning;
  return warning ? std::to_string(warning->line) + ": " + warning->message : "";
}

TEST(Decoder, ReadsUtf8AndWhatAByteOrderMarkSays) {
  std::vector<std::string> forms = {"café\n\n\U0001F600\n", "\uFEFF\uFEFFcafé\r\n\r\n\U0001F600\r"};
  for (const bool isBigEndian : {false, true}) {
    forms.push_back(bytesOfUnits<char16_t>(u"\uFEFFcafé\r\r\n\U0001F600\n", isBigEndian));
    forms.push_back(bytesOfUnits<char32_t>(U"\uFEFFcafé\n\r\U0001F600\r\n", isBigEndian));
  }
  for (const std::string& bytes : forms) {
    EXPECT_EQ(decodedBothWays(bytes).text, "café\n\n\U0001F600\n");
    EXPECT_EQ(warningAbout(bytes), "");
  }
  for (const char* mark : {"", "\uFEFF", "\xFF\xFE", "\xFE\xFF"}) EXPECT_EQ(decodedBothWays(mark).text, "");
  for (const char* same : {"a", "+/v8-token", "a\uFEFF\uFFFD"}) EXPECT_EQ(decodedBothWays(same).text, same);
}

TEST(Decoder, ReplacesAnInvalidByteAndNothingElse) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"café caf\xE9 caf\xE8 café", "café caf\uFFFDE9 caf\uFFFDE8 café"},
      {"\xE2\x82\"\xE2\x82\xAC", "\uFFFDE2\uFFFD82\"€"},
      {"\xC0\x80 \xED\xA0\x80 \xF4\x90", "\uFFFDC0\uFFFD80 \uFFFDED\uFFFDA0\uFFFD80 \uFFFDF4\uFFFD90"},
      {"\r\xE9\n", "\n\uFFFDE9\n"},
      {"cut \xF0\x9F\x98", "cut \uFFFDF0\uFFFD9F\uFFFD98"},
      {bytesOfUnits<char16_t>(u"\uFEFFa\xD83Dz\xDC01!", true) + "\n", "a\uFFFDD8\uFFFD3Dz\uFFFDDC\uFFFD01!\uFFFD0A"},
      {bytesOfUnits<char32_t>(U"\uFEFFa\x110000z", true), "a\uFFFD00\uFFFD11\uFFFD00\uFFFD00z"}};
  for (const auto& [bytes, text] : cases) EXPECT_EQ(decodedBothWays(bytes).text, text);
}

TEST(Decoder, WarnsOnceWithTheFirstLineAndACountOfTheOthers) {
  using testing::StartsWith;
  EXPECT_THAT(warningAbout("a\r\nb\r\xE9\xE9\n"), StartsWith("3: this line has bytes that are not UTF-8,"));
  EXPECT_THAT(warningAbout("\xE9\n\n\xE9"), StartsWith("1: this line and 1 other have bytes"));
  EXPECT_THAT(warningAbout(bytesOfUnits<char16_t>(u"\uFEFF\n\xD800\n", false)),
              StartsWith("2: this line has bytes that are not UTF-16LE,"));
  std::string many(40'000, '\n');
  for (int i = 0; i < 5000; ++i) many += "é\xFF\xFF\n";
  EXPECT_THAT(warningAbout(many), StartsWith("40001: this line and 4,999 others have bytes"));
}

TEST(Decoder, GivesValidTextForAnyBytesInAnyPieces) {
  std::mt19937 random(1);
  const std::string_view alphabet = "a\r\n\x80\x9F\xA0\xBF\xC3\xD8\xDC\xE2\xED\xF0\xFF";
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = std::array{"", "\xFF\xFE", "\xFE\xFF"}.at(round % 3);
    for (std::size_t size = random() % 16; size > 0; --size) bytes += alphabet[random() % alphabet.size()];
    const std::string text = decodedBothWays(bytes).text;
    const DecodedText again = decodeText("f", text);
    EXPECT_EQ(again.text, text);
    EXPECT_FALSE(again.warning);
  }
}

TEST(Decoder, RefusesUtf16WithoutAMark) {
  for (const bool isBigEndian : {false, true}) {
    EXPECT_THAT([&] { decodeText("f", bytesOfUnits<char16_t>(u"object\n", isBigEndian)); },
                testing::ThrowsMessage<InputError>(testing::ContainsRegex(
                    "^f:1: error: .*UTF-16 without a byte order mark.*\n  hint: save it as UTF-8")));
  }
}

}  // namespace
}  // namespace probate::test
