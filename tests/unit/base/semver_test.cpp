#include "base/semver.hpp"

#include <gtest/gtest.h>

namespace davit {
namespace {

TEST(Semver, TakesOnlyTheStrictForm) {
  for (const char* good : {"4.19.0", "0.0.0", "4.21.0-rc.1", "4.20.0-0.nightly-2025-01-02-030405", "1.0.0+001.x"}) {
    EXPECT_TRUE(Semver::parse(good)) << good;
  }
  for (const char* bad : {"", "4.19", "v4.19.0", "4.19.0.1", "4.019.0", "4.19.x", "4.19.0-", "4.19.0-rc..1",
                          "4.19.0-01", "4.19.0+", " 4.19.0", "-4.19.0", "4.19.99999999999999999999"}) {
    EXPECT_FALSE(Semver::parse(bad)) << bad;
  }
}

TEST(Semver, OrdersByNumberAndPutsPrereleasesFirst) {
  const std::vector<const char*> rising{"4.9.10",       "4.19.0-2",    "4.19.0-10", "4.19.0-ec", "4.19.0-ec.2",
                                        "4.19.0-ec.11", "4.19.0-rc.1", "4.19.0",    "4.19.2",    "4.19.10"};
  for (std::size_t i = 1; i < rising.size(); ++i) {
    EXPECT_TRUE(*Semver::parse(rising[i - 1]) < *Semver::parse(rising[i])) << rising[i];
  }
  EXPECT_TRUE(Semver::parse("4.19.0+a") == Semver::parse("4.19.0+b"));
}

}  // namespace
}  // namespace davit
