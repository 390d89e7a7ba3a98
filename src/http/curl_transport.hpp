#pragma once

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

 private:
  class Loop;

  std::string caFile_;
  std::stop_token abort_;
  std::unique_ptr<Loop> loop_;
};

}  // namespace davit::http
