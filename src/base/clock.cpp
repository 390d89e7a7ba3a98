#include "base/clock.hpp"

#include <condition_variable>
#include <mutex>

namespace davit {

bool SystemClock::sleep(Duration duration) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop_, duration, [] { return false; });
  return !stop_.stop_requested();
}

}  // namespace davit
