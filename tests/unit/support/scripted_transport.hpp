#pragma once

#include <mutex>

#include "http/transport.hpp"

namespace davit::test {

/// Answers each request with what a function says, and keeps the requests. It opens no connection.
class ScriptedTransport final : public http::Transport {
 public:
  std::function<Result<http::Response>(const http::Request&)> answer;
  std::vector<http::Request> requests;

  Result<http::Response> send(const http::Request& request) override {
    const std::lock_guard lock(mutex_);
    requests.push_back(request);
    return answer(request);
  }

  Result<http::Response> stream(const http::Request& request, const Sink& sink,
                                const std::stop_token& /*stop*/) override {
    http::Response response = TRY(send(request));
    if (response.ok() && sink) sink(std::exchange(response.body, {}));
    return response;
  }

 private:
  std::mutex mutex_;
};

}  // namespace davit::test
