#pragma once

#include <functional>
#include <memory>

#include "http/transport.hpp"
#include "http/url.hpp"

struct mg_context;
struct mg_connection;

namespace davit::http {

/// Serves plain text, for metrics and probes, until it is destroyed.
class Server {
 public:
  /// Runs on the server's threads.
  using Handler = std::function<Response(std::string_view path, const Parameters& query)>;

  /// `address` is `host:port`, or `:port` for every interface.
  static Result<std::unique_ptr<Server>> start(const std::string& address, Handler handler);

  explicit Server(Handler handler) : handler_(std::move(handler)) {}
  Server(const Server&) = delete;
  ~Server();

 private:
  static int serve(mg_connection* connection);

  Handler handler_;
  mg_context* context_ = nullptr;
};

}  // namespace davit::http
