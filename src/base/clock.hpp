#pragma once

#include <stop_token>

#include "base/time.hpp"

namespace davit {

/// Time, passed in so that tests can move it. Any thread may call.
class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual TimePoint now() const = 0;
  [[nodiscard]] virtual Instant monotonic() const = 0;
  /// False if the sleep was cut short because the process is stopping.
  [[nodiscard]] virtual bool sleep(Duration duration) const = 0;
};

class SystemClock final : public Clock {
 public:
  explicit SystemClock(std::stop_token stop = {}) : stop_(std::move(stop)) {}
  [[nodiscard]] TimePoint now() const override { return std::chrono::system_clock::now(); }
  [[nodiscard]] Instant monotonic() const override { return std::chrono::steady_clock::now(); }
  [[nodiscard]] bool sleep(Duration duration) const override;

 private:
  std::stop_token stop_;
};

}  // namespace davit
