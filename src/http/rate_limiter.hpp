#pragma once

#include <mutex>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace davit::http {

/// A token bucket that serves callers in the order they came. Any thread may call.
class RateLimiter {
 public:
  RateLimiter(const Clock& clock, double perSecond, int burst);

  /// Waits for a turn. Fails only if the process is stopping.
  Result<> acquire();

 private:
  const Clock& clock_;
  const Instant::duration spacing_;
  const Instant::duration allowance_;
  std::mutex mutex_;
  Instant bookedUntil_;
};

}  // namespace davit::http
