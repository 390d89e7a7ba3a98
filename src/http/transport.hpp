#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/time.hpp"

namespace davit::http {

inline constexpr std::size_t kMaxReplySize = std::size_t{256} << 20;

using Headers = std::vector<std::pair<std::string, std::string>>;

/// How to reach a server, where the defaults do not serve. Requests share a connection only if their routes are equal.
struct Route {
  std::string caBundle;  ///< PEM. It replaces the system's roots.
  std::string clientCertificate;
  std::string clientKey;
  std::string serverName;  ///< For SNI and the certificate check, in place of the URL's host.
  bool insecure = false;
  std::optional<std::string> proxy;  ///< Unset follows HTTPS_PROXY and NO_PROXY; empty goes direct.
};

/// AWS Signature Version 4. A session token is an ordinary X-Amz-Security-Token header.
struct Signature {
  std::string region;
  std::string service;
  std::string accessKeyId;
  std::string secretAccessKey;
};

struct Response;

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::string body;
  Duration timeout = 30s;
  std::shared_ptr<const Route> route;
  std::optional<Signature> signature;
  std::string_view service;                            ///< The cloud service, for metrics. It must outlive the request.
  bool (*meansThrottling)(const Response&) = nullptr;  ///< For a service that says so other than by status 429.
  bool isOneOff = false;  ///< Its server will not be asked again soon, so the connection is not kept.
  /// Called on the sender's thread each time that a large reply falls silent before its end. If the last HTTP/2 frame
  /// overflows its buffer, libcurl 7.88 sees the end only when the connection brings something else.
  std::function<void()> onStall;
};

struct Response {
  int status = 0;
  std::string head;  ///< The header lines as they came, since few callers ask for any.
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  /// `name` is in lower case. Of several, the last counts.
  [[nodiscard]] std::string header(std::string_view name) const;
};

/// Sends one request, once. Any answer is a Response, whatever its status, and redirects are not followed. No answer is
/// an Error: Uncertain if a request other than a GET may have reached the server, Refused if its certificate was, and
/// otherwise Transient. Any thread may call.
class Transport {
 public:
  /// Returns false to end the stream.
  using Sink = std::function<bool(std::string_view chunk)>;

  virtual ~Transport() = default;
  virtual Result<Response> send(const Request& request) = 0;
  /// Hands a 2xx body to `sink` as it arrives, on the calling thread. Any other body comes back in the Response.
  virtual Result<Response> stream(const Request& request, const Sink& sink, const std::stop_token& stop) = 0;
};

}  // namespace davit::http
