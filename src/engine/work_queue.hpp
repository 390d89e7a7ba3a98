#pragma once

#include <condition_variable>
#include <mutex>

#include "base/clock.hpp"
#include "engine/metrics.hpp"
#include "engine/schedule.hpp"

namespace davit::engine {

/// One controller's Schedule, shared between threads, with the metrics that controller-runtime's queues and workers
/// have. Any thread may call.
class WorkQueue {
 public:
  WorkQueue(const std::string& name, int workers, Duration syncPeriod, const Clock& clock, Metrics& metrics);

  void wake(const kube::Key& key, Priority priority, std::optional<WriteId> cause);
  void wakeAll();
  /// Runs `pass` on each key as its turn comes, until told to stop.
  void work(const std::stop_token& stop, const std::function<PassEnd(const Schedule::Turn&)>& pass);
  /// As in Schedule. The answer is how many threads should be in `work`.
  int setAsideSlowTurns();
  /// Brings the gauges up to date, before a scrape.
  void measure() const;

 private:
  std::optional<Schedule::Turn> take(const std::stop_token& stop);
  void countEnd(const PassEnd& end, double seconds) const;
  void countResult(std::string_view result, double amount) const;

  const Clock& clock_;
  Metrics& metrics_;
  const Metrics::Labels controllerLabels_;
  const Metrics::Labels queueLabels_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Schedule schedule_;
};

}  // namespace davit::engine
