#include "base/time.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <map>
#include <random>

#include <fmt/chrono.h>

namespace davit {

std::string formatTime(TimePoint time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

std::string formatMicroTime(TimePoint time) {
  const auto fraction = std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch() % 1s);
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)), fraction.count());
}

std::optional<TimePoint> parseTime(std::string_view text) {
  const std::string terminated(text);
  std::tm fields{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;
  std::chrono::duration<double> fraction{};
  if (*rest == '.') {
    char* end = nullptr;
    fraction = std::chrono::duration<double>(std::strtod(rest, &end));
    rest = end;
  }
  rest = strptime(rest, "%z", &fields);
  if (rest == nullptr || *rest != '\0' || fraction >= 1s) return std::nullopt;
  const long offset = fields.tm_gmtoff;
  // TimePoint counts nanoseconds in 64 bits, so "never expires" dates such as 9999 must be brought into its range.
  const std::time_t seconds = std::clamp<std::time_t>(timegm(&fields) - offset, 0, 8'000'000'000);
  return std::chrono::system_clock::from_time_t(seconds) + std::chrono::round<std::chrono::microseconds>(fraction);
}

std::optional<Duration> parseDuration(std::string_view text) {
  static const std::map<std::string_view, double> millisecondsPer = {
      {"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}};
  constexpr double kCentury = 100 * 365 * 24 * 3600e3;
  if (text == "0") return Duration::zero();
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    double amount = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), amount, std::chars_format::fixed);
    if (failure != std::errc() || !(amount >= 0)) return std::nullopt;
    text.remove_prefix(end - text.begin());
    const auto unit = millisecondsPer.find(text.substr(0, text.find_first_of("0123456789.")));
    if (unit == millisecondsPer.end()) return std::nullopt;
    total += amount * unit->second;
    text.remove_prefix(unit->first.size());
  }
  if (total > kCentury) return std::nullopt;
  return Duration(std::llround(total));
}

std::string formatDuration(Duration duration) {
  if (duration < 1s) return duration == 0s ? "0s" : fmt::format("{}ms", duration.count());
  std::string text;
  if (duration >= 1h) text += fmt::format("{}h", duration / 1h);
  if (duration % 1h >= 1min) text += fmt::format("{}m", duration % 1h / 1min);
  if (duration % 1min >= 1s) text += fmt::format("{}s", duration % 1min / 1s);
  return text;
}

Duration backoff(int failures, Duration first, Duration cap) {
  return std::min(cap, first * (1L << std::clamp(failures - 1, 0, 24)));
}

Duration withJitter(Duration duration, double spread) {
  thread_local std::minstd_rand engine(std::random_device{}());
  return std::chrono::duration_cast<Duration>(duration * std::uniform_real_distribution(1.0, 1.0 + spread)(engine));
}

}  // namespace davit
