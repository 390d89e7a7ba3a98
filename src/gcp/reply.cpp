#include "gcp/reply.hpp"

#include "base/text.hpp"
#include "http/retry.hpp"

namespace davit::gcp {

Result<Json> readReply(const http::Response& response, bool isWrite) {
  Json body = parseJson(response.body).value_or(nullptr);
  if (response.ok()) {
    if (body.is_object()) return body;
    return Error{isWrite ? Fault::Uncertain : Fault::Transient, "the reply is not a JSON object"};
  }
  const bool isOAuth = at(body, "error").is_string();
  const std::string code = textAt(body, isOAuth ? "error" : "error.status");
  const std::string message = textAt(body, isOAuth ? "error_description" : "error.message");
  const std::string label = code.empty() ? fmt::format("HTTP {}", response.status) : code;
  return Error{.fault = http::faultOf(response.status, isWrite),
               .message = shorten(message.empty() ? label : fmt::format("{} ({})", message, label), 600),
               .status = response.status,
               .code = code};
}

}  // namespace davit::gcp
