#include "engine/schedule.hpp"

#include <gtest/gtest.h>

namespace davit::engine {
namespace {

using Verdict = PassEnd::Verdict;

class ScheduleTest : public testing::Test {
 protected:
  void wake(const std::string& name, std::optional<WriteId> cause = {}, Priority priority = Priority::Change) {
    schedule.wake({"", name}, priority, cause, now);
  }
  std::string take() { return schedule.take(now).value_or(Schedule::Turn()).key.name; }
  void finish(const std::string& name, const PassEnd& end) { schedule.finish({"", name}, end, now); }

  Schedule schedule{10min};
  Instant now{1h};
};

TEST_F(ScheduleTest, AKeyWaitsOnceRunsOnceAtATimeAndRunsAgainForNews) {
  wake("a");
  wake("a");
  EXPECT_EQ(take(), "a");
  wake("a");
  EXPECT_EQ(take(), "");
  finish("a", {});
  EXPECT_EQ(take(), "a");
  finish("a", {});
  EXPECT_EQ(take(), "");
}

TEST_F(ScheduleTest, ChangesGoBeforeResyncs) {
  wake("listed", {}, Priority::Resync);
  wake("promoted", {}, Priority::Resync);
  now += 1s;
  wake("edited");
  now += 1s;
  wake("promoted");
  EXPECT_EQ((Strings{take(), take(), take()}), (Strings{"edited", "promoted", "listed"}));
}

TEST_F(ScheduleTest, OwnWritesCannotSkipTheBackoffButOthersDo) {
  wake("a");
  take();
  wake("a", 1);
  finish("a", {Verdict::Lasting, {}, {1, 2}});
  wake("a", 2);
  EXPECT_EQ(take(), "");
  wake("a", 3);
  EXPECT_EQ(take(), "a");
}

TEST_F(ScheduleTest, BackoffGrowsToFiveMinutesAndASuccessResetsIt) {
  wake("a");
  std::vector<Instant::duration> delays;
  for (int i = 0; i < 15; ++i) {
    finish(take(), {i == 13 ? Verdict::Settled : Verdict::Transient});
    const Instant before = now;
    now = schedule.nextDue().value();
    delays.push_back(now - before);
  }
  EXPECT_LT(delays[0], 1s);
  EXPECT_GT(delays[4], delays[3]);
  EXPECT_GE(delays[12], 5min);
  EXPECT_LT(delays[12], 6min);
  EXPECT_GE(delays[13], 10min);
  EXPECT_LT(delays[14], 1s);
}

TEST_F(ScheduleTest, ASettledKeyComesBackWhenItAsksAndAGoneOneNever) {
  wake("a");
  finish(take(), {Verdict::Settled, 10s});
  now += 9s;
  EXPECT_EQ(take(), "");
  now += 2s;
  EXPECT_EQ(take(), "a");
  finish("a", {Verdict::Gone});
  EXPECT_FALSE(schedule.nextDue());
}

}  // namespace
}  // namespace davit::engine
