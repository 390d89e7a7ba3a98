#include "http/retry.hpp"

#include "http/rate_limiter.hpp"
#include "support/fake_clock.hpp"
#include "support/values.hpp"

namespace davit::http {
namespace {

/// How often a request that is always throttled gets sent.
int triesWhenThrottled(const Clock& clock, const std::string& retryAfter) {
  int tries = 0;
  const RetryPolicy policy{.worthRetrying = [](const Result<Response>& outcome) { return outcome->status == 429; }};
  const Response last = test::must(withRetries(clock, policy, [&]() -> Result<Response> {
    ++tries;
    return Response{429, "Retry-After: " + retryAfter};
  }));
  EXPECT_EQ(last.status, 429);
  return tries;
}

TEST(Retry, WaitsAsLongAsTheServerAsks) {
  const test::FakeClock clock;
  EXPECT_EQ(triesWhenThrottled(clock, "7"), 3);
  EXPECT_EQ(clock.elapsed(), 14s);
}

TEST(Retry, FreesTheWorkerWhenAskedToWaitVeryLong) { EXPECT_EQ(triesWhenThrottled(test::FakeClock(), "3600"), 1); }

TEST(Retry, AWriteThatMetAServerErrorMayHaveHappened) {
  EXPECT_EQ(faultOf(502, true), Fault::Uncertain);
  EXPECT_EQ(faultOf(502, false), Fault::Transient);
  EXPECT_EQ(faultOf(429, true), Fault::Transient);
  EXPECT_EQ(faultOf(403, false), Fault::Refused);
}

TEST(RateLimiter, AllowsABurstAndThenHoldsTheRate) {
  const test::FakeClock clock;
  RateLimiter limiter(clock, 10, 5);
  for (int i = 0; i < 5; ++i) test::must(limiter.acquire());
  EXPECT_EQ(clock.elapsed(), 0s);
  for (int i = 0; i < 20; ++i) test::must(limiter.acquire());
  EXPECT_EQ(clock.elapsed(), 2s);
}

}  // namespace
}  // namespace davit::http
