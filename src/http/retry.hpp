#pragma once

#include <functional>

#include "base/clock.hpp"
#include "http/transport.hpp"

namespace davit::http {

struct RetryPolicy {
  int attempts = 3;
  Duration firstDelay = 1s;     ///< Doubles with each try, with jitter. A longer Retry-After wins.
  Duration longestDelay = 10s;  ///< A Retry-After beyond this ends the retries, which frees the worker.
  std::function<bool(const Result<Response>&)> worthRetrying;
};

/// Calls `attempt` until the policy is content or spent, and returns the last outcome.
Result<Response> withRetries(const Clock& clock, const RetryPolicy& policy,
                             const std::function<Result<Response>()>& attempt);

/// The usual reading of a failed status: 429 and 5xx may pass, though a write that met a 5xx other than 503 may have
/// happened. The rest are refusals.
Fault faultOf(int status, bool isWrite);

}  // namespace davit::http
