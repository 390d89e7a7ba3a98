#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace davit {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
using TimePoint = std::chrono::system_clock::time_point;  ///< For times that others read or wrote.
using Instant = std::chrono::steady_clock::time_point;    ///< For our own deadlines.

/// RFC 3339 in UTC, in whole seconds.
std::string formatTime(TimePoint time);
/// The same with six fractional digits, as Kubernetes' MicroTime demands.
std::string formatMicroTime(TimePoint time);
std::optional<TimePoint> parseTime(std::string_view text);

/// Go's notation, such as `1h30m` or `250ms`.
std::optional<Duration> parseDuration(std::string_view text);
std::string formatDuration(Duration duration);

/// `first`, doubled for each failure after the first, up to `cap`.
Duration backoff(int failures, Duration first, Duration cap);
/// A random duration between `duration` and `duration * (1 + spread)`.
Duration withJitter(Duration duration, double spread);

}  // namespace davit
