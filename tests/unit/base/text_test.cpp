#include "base/text.hpp"

#include "base/crypto.hpp"
#include "base/time.hpp"
#include "support/values.hpp"

namespace davit {
namespace {

TEST(Text, ControlCharactersCannotReachATerminal) {
  EXPECT_EQ(printable("a\n\x1b[2J\xc2\x9b é"), "a\\n\\x1b[2J\\u009b é");
}

TEST(Text, ShorteningNeverSplitsACharacter) {
  EXPECT_EQ(shorten("ééééé", 8), "éé...");
  EXPECT_EQ(shorten("éééé", 8), "éééé");
}

TEST(Text, ReplacementsAreNotSearchedAgain) { EXPECT_EQ(replaceAll("a-a", "a", "aa"), "aa-aa"); }

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(closestMatch("--destory", {"--output", "--destroy"}), "--destroy");
  EXPECT_EQ(closestMatch("--banana", {"--output", "--destroy"}), std::nullopt);
}

TEST(Time, ReadsOffsetsAndFractions) {
  EXPECT_EQ(formatMicroTime(parseTime("2024-01-02T03:04:05.25+02:00").value()), "2024-01-02T01:04:05.250000Z");
  EXPECT_EQ(formatTime(parseTime("2024-01-02T03:04:05Z").value()), "2024-01-02T03:04:05Z");
  EXPECT_FALSE(parseTime("2024-01-02"));
  EXPECT_FALSE(parseTime("2024-01-02T03:04:05Z tomorrow"));
}

TEST(Time, ADateThatMeansNeverStaysInTheFuture) {
  EXPECT_GT(parseTime("9999-12-31T23:59:59Z"), parseTime("2200-01-01T00:00:00Z"));
}

TEST(Time, DurationsAreWrittenAsInGo) {
  EXPECT_EQ(parseDuration("1h30m"), 90min);
  EXPECT_EQ(parseDuration("1.5s"), 1500ms);
  for (const char* bad : {"", "10", "-1s", "1d", "s", "infs", "1e400h"}) EXPECT_FALSE(parseDuration(bad)) << bad;
  EXPECT_EQ(formatDuration(3661s), "1h1m1s");
}

TEST(Time, BackoffDoublesUpToItsCap) {
  EXPECT_EQ(backoff(1, 1s, 1min), 1s);
  EXPECT_EQ(backoff(4, 1s, 1min), 8s);
  EXPECT_EQ(backoff(1000, 1s, 1min), 1min);
}

TEST(Base64, TakesEitherAlphabetWithOrWithoutPadding) {
  EXPECT_EQ(toBase64("\xfb\xff"), "+/8=");
  for (const char* text : {"+/8=", "-_8", "+/\r\n8=\n"}) EXPECT_EQ(test::must(fromBase64(text)), "\xfb\xff");
  EXPECT_EQ(test::must(fromBase64("")), "");
  for (const char* bad : {"a", "a=bc", "ab!c"}) EXPECT_FALSE(fromBase64(bad)) << bad;
}

TEST(Crypto, DigestsMatchTheStandardsVectors) {
  EXPECT_EQ(toHex(sha224("abc")), "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7");
  EXPECT_THAT(toHex(sha256("abc")), testing::StartsWith("ba7816bf8f01cfea414140de5dae2223"));
}

}  // namespace
}  // namespace davit
