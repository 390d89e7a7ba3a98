#include "kube/watch_state.hpp"

#include <gtest/gtest.h>

namespace davit::kube {
namespace {

WatchRound failedWith(int status, std::string message = {}) {
  return {.error = Error{.message = std::move(message), .status = status}};
}

TEST(WatchState, ACleanCloseResumesAtOnceFromTheNewestVersion) {
  const WatchState next = advance({"5", 3}, {.version = "9", .lasted = 5min});
  EXPECT_EQ(next.version, "9");
  EXPECT_EQ(next.pause, 0s);
  EXPECT_EQ(next.failures, 0);
}

TEST(WatchState, ACutConnectionOrThrottlingResumesWithoutAList) {
  for (const int status : {0, 429, 500}) {
    const WatchState next = advance({"5"}, failedWith(status));
    EXPECT_EQ(next.version, "5");
    EXPECT_GT(next.pause, 0s);
  }
}

TEST(WatchState, AUselessVersionOrAVanishedKindMeansListingAgain) {
  for (const WatchRound& round : {failedWith(410), failedWith(404), failedWith(504, "Too large resource version: 9")}) {
    EXPECT_EQ(advance({"5"}, round).version, "");
  }
}

TEST(WatchState, WatchesThatCloseAtOnceAndEmptyBackOff) {
  WatchState state{"5"};
  for (int i = 0; i < 20; ++i) state = advance(state, {.lasted = 10ms});
  EXPECT_EQ(state.pause, 30s);
}

TEST(WatchState, AListThatWorksDoesNotForgiveWatchesThatExpire) {
  WatchState state;
  for (int i = 0; i < 20; ++i) state = advance(advance(state, {.version = "5"}), failedWith(410));
  EXPECT_EQ(state.pause, 30s);
}

}  // namespace
}  // namespace davit::kube
