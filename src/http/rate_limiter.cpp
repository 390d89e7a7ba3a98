#include "http/rate_limiter.hpp"

namespace davit::http {

RateLimiter::RateLimiter(const Clock& clock, double perSecond, int burst)
    : clock_(clock), spacing_(std::chrono::round<Instant::duration>(1s / perSecond)), allowance_(spacing_ * burst) {}

Result<> RateLimiter::acquire() {
  std::unique_lock lock(mutex_);
  const Instant now = clock_.monotonic();
  bookedUntil_ = std::max(bookedUntil_, now) + spacing_;
  const auto wait = std::chrono::ceil<Duration>(bookedUntil_ - allowance_ - now);
  lock.unlock();
  if (wait > 0s && !clock_.sleep(wait)) return transient("davit is stopping");
  return {};
}

}  // namespace davit::http
