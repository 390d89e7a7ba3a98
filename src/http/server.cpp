#include "http/server.hpp"

#include <civetweb.h>

#include <array>

#include "base/text.hpp"

namespace davit::http {

Result<std::unique_ptr<Server>> Server::start(const std::string& address, Handler handler) {
  if (!contains(address, ':'))
    return invalid("cannot listen on \"{}\": write host:port or :port, or 0 for off", address);
  auto server = std::make_unique<Server>(std::move(handler));
  mg_callbacks callbacks{};
  callbacks.begin_request = &serve;
  // To civetweb "+port" is IPv4 and IPv6, which fails on a host without the latter.
  const Strings spellings =
      address.starts_with(':') ? Strings{"+" + address.substr(1), address.substr(1)} : Strings{address};
  for (const std::string& ports : spellings) {
    std::array<const char*, 7> options = {"listening_ports",    ports.c_str(), "num_threads", "3",
                                          "request_timeout_ms", "5000"};
    server->context_ = mg_start(&callbacks, server.get(), options.data());
    if (server->context_ != nullptr) return server;
  }
  return refused("cannot listen on {}: the address is in use, or is not one of this host's", address);
}

Server::~Server() {
  if (context_ != nullptr) mg_stop(context_);
}

int Server::serve(mg_connection* connection) {
  const mg_request_info& request = *mg_get_request_info(connection);
  const Response response =
      static_cast<Server*>(request.user_data)
          ->handler_(request.local_uri, decodeParameters(request.query_string != nullptr ? request.query_string : ""));
  const std::string reply = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\nConnection: "
      "close\r\n\r\n{}",
      response.status, mg_get_response_code_text(connection, response.status), response.body.size(), response.body);
  mg_write(connection, reply.data(), reply.size());
  return response.status;
}

}  // namespace davit::http
