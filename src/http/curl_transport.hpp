#pragma once

#include <atomic>
#include <memory>

#include "http/transport.hpp"

namespace davit::http {

/// The real transport: one libcurl multi loop on one thread, which pools connections and multiplexes HTTP/2.
class CurlTransport final : public Transport {
 public:
  /// `caFile`, if not empty, replaces the system's roots. Once `abort` is requested every request fails, those under
  /// way included.
  CurlTransport(std::string caFile, std::stop_token abort);
  ~CurlTransport() override;

  Result<Response> send(const Request& request) override;
  Result<Response> stream(const Request& request, const Sink& sink, const std::stop_token& stop) override;

  /// No request leaves after this moment, unless it is moved. The check is the last thing before the first byte.
  void sendUntil(Instant moment) { sendUntil_ = moment; }
  /// The age of the oldest request under way. Streams do not count.
  [[nodiscard]] Instant::duration longestWait() const;

 private:
  class Loop;

  std::stop_token abort_;
  std::atomic<Instant> sendUntil_ = Instant::max();
  std::unique_ptr<Loop> loop_;
};

}  // namespace davit::http
