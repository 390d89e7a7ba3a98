#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "kube/client.hpp"

namespace davit::engine {

/// Sends Kubernetes Events from a thread of its own, as best it can: a full queue or a chatty object loses some. Any
/// thread may call.
class EventRecorder {
 public:
  enum class Type { Normal, Warning };

  EventRecorder(const kube::Client& client, const Clock& clock);

  void record(const kube::Object& about, Type type, std::string_view reason, std::string_view message);

 private:
  /// The last event about one object.
  struct History {
    kube::Key event;
    std::size_t text = 0;  ///< A hash.
    std::int64_t count = 0;
    TimePoint bookedUntil;
  };

  void run(const std::stop_token& stop);
  void send(const Json& event);

  const kube::Client client_;
  const Clock& clock_;
  std::map<std::string, History> histories_;
  TimePoint nextSweep_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Json> queue_;
  std::jthread thread_;
};

}  // namespace davit::engine
