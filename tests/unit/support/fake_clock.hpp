#pragma once

#include <atomic>

#include "base/clock.hpp"

namespace davit::test {

/// Time that passes only when someone sleeps or advances it.
class FakeClock final : public Clock {
 public:
  static constexpr TimePoint kStart{1'700'000'000s};

  [[nodiscard]] TimePoint now() const override { return kStart + elapsed(); }
  [[nodiscard]] Instant monotonic() const override { return Instant(24h + elapsed()); }
  [[nodiscard]] bool sleep(Duration duration) const override {
    advance(duration);
    return true;
  }

  void advance(Duration duration) const { elapsed_ += duration.count(); }
  [[nodiscard]] Duration elapsed() const { return Duration(elapsed_); }

 private:
  mutable std::atomic<Duration::rep> elapsed_ = 0;
};

}  // namespace davit::test
