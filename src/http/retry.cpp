#include "http/retry.hpp"

#include "base/text.hpp"

namespace davit::http {

Result<Response> withRetries(const Clock& clock, const RetryPolicy& policy,
                             const std::function<Result<Response>()>& attempt) {
  for (int tries = 1;; ++tries) {
    Result<Response> outcome = attempt();
    if (tries >= policy.attempts || !policy.worthRetrying(outcome)) return outcome;
    const std::int64_t asked = outcome ? parseInteger(outcome->header("retry-after")).value_or(0) : 0;
    if (asked > policy.longestDelay / 1s) return outcome;
    const Duration ours = withJitter(backoff(tries, policy.firstDelay, policy.longestDelay), 0.4);
    if (!clock.sleep(std::max<Duration>(ours, std::max<std::int64_t>(asked, 0) * 1s))) return outcome;
  }
}

Fault faultOf(int status, bool isWrite) {
  if (status == 429 || status == 503) return Fault::Transient;
  if (status >= 500) return isWrite ? Fault::Uncertain : Fault::Transient;
  return Fault::Refused;
}

}  // namespace davit::http
