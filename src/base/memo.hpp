#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace davit {

template <class T>
struct Expiring {
  T value;
  TimePoint until = TimePoint::max();
};

/// Remembers answers until they expire: tokens, caller identities, reference data. Callers that ask for one key at the
/// same time share one fetch, and its failure; a later caller tries again. Any thread may call.
template <class T>
class Memo {
 public:
  explicit Memo(const Clock& clock) : clock_(clock) {}

  /// `fetch` returns a Result<Expiring<T>>.
  template <class Fetch>
  Result<T> get(const std::string& key, const Fetch& fetch) {
    const std::shared_ptr<Entry> entry = entryFor(key);
    std::call_once(entry->once, [&] {
      Result<Expiring<T>> answer = fetch();
      const std::lock_guard lock(mutex_);
      entry->answer = std::move(answer);
    });
    if (!*entry->answer) return entry->answer->error();
    return (*entry->answer)->value;
  }

  void forget(const std::string& key) {
    const std::lock_guard lock(mutex_);
    entries_.erase(key);
  }

 private:
  struct Entry {
    std::once_flag once;
    std::optional<Result<Expiring<T>>> answer;

    [[nodiscard]] bool isSpent(TimePoint now) const { return answer && (!*answer || (*answer)->until <= now); }
  };

  std::shared_ptr<Entry> entryFor(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const TimePoint now = clock_.now();
    if (entries_.size() >= sweepAt_) {
      std::erase_if(entries_, [now](const auto& named) { return named.second->isSpent(now); });
      sweepAt_ = 2 * entries_.size() + 16;
    }
    std::shared_ptr<Entry>& entry = entries_[key];
    if (!entry || entry->isSpent(now)) entry = std::make_shared<Entry>();
    return entry;
  }

  const Clock& clock_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
  std::size_t sweepAt_ = 0;
};

}  // namespace davit
