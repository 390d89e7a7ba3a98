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
  /// Drops what it knows of an object, once that one's events are sent.
  void forget(const kube::Kind& kind, const kube::Key& key);

 private:
  struct Order {
    std::string about;
    Json event;  ///< Null to forget.
  };

  /// The last event about one object.
  struct History {
    kube::Key event;
    std::size_t text = 0;  ///< A hash.
    std::int64_t count = 0;
    TimePoint bookedUntil;
  };

  void enqueue(Order order);
  void run(const std::stop_token& stop);
  void send(const Order& order);

  const kube::Client client_;
  const Clock& clock_;
  std::map<std::string, History> histories_;
  TimePoint nextSweep_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Order> queue_;
  std::jthread thread_;
};

}  // namespace davit::engine
