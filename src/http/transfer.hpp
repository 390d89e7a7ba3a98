#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>

#include <curl/curl.h>

#include "http/transport.hpp"

namespace davit::http {

/// One request as a libcurl handle. The loop's thread runs it while the caller's thread waits in `await`. The handle is
/// made and freed on the loop's thread too, where that costs half as much: its code and its heap are at hand there.
class Transfer {
 public:
  /// libcurl's buffer for each answer.
  static constexpr std::size_t kBufferSize = CURL_MAX_WRITE_SIZE;

  /// The arguments must outlive it. An empty sink collects the body instead.
  Transfer(const Request& request, const Transport::Sink& sink, const std::atomic<Instant>& sendUntil);

  /// Feeds the sink until the transfer ends, and calls `cancel` if the sink has had enough.
  Result<Response> await(const std::function<void()>& cancel);

  // For the loop's thread.
  Result<> prepare(const std::string& caFile);
  [[nodiscard]] CURL* handle() const { return easy_.get(); }
  [[nodiscard]] bool isStream() const { return static_cast<bool>(sink_); }
  [[nodiscard]] Instant::duration age() const { return Instant::clock::now() - began_; }
  /// The bytes of the body that came since the last call.
  std::size_t takeReceivedCount() { return std::exchange(receivedCount_, 0); }
  [[nodiscard]] Result<> outcomeOf(CURLcode code) const;
  /// The transfer may be destroyed as soon as this returns.
  void finish(Result<> outcome);

 private:
  using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  static std::size_t onHeader(char* data, std::size_t, std::size_t size, void* self);
  static std::size_t onBody(char* data, std::size_t, std::size_t size, void* self);
  static int onSending(void* self, char*, char*, int, int);

  template <class Value>
  void set(CURLoption option, Value value);
  void setPem(CURLoption option, const std::string& pem);
  void follow(const Route& route);
  void awaitEndOrStalls(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] Error failure(CURLcode code, const std::string& server) const;

  const Request& request_;
  const Transport::Sink& sink_;
  const std::atomic<Instant>& sendUntil_;
  const Instant began_ = Instant::clock::now();
  std::array<char, CURL_ERROR_SIZE> detail_{};
  List headers_{nullptr, curl_slist_free_all};
  List connectTo_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{nullptr, curl_easy_cleanup};
  bool configured_ = true;
  bool sent_ = false;
  std::size_t receivedCount_ = 0;
  Response response_;  ///< The loop's until `finish`, and then the caller's.

  std::mutex mutex_;
  std::condition_variable progressed_;
  /// What the sink has yet to see. In pieces, since one string would need thrice its size as it grows.
  std::list<std::string> backlog_;
  std::size_t heldSize_ = 0;  ///< Of the body, or of the backlog.
  std::optional<Result<>> outcome_;
};

}  // namespace davit::http
