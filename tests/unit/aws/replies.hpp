#pragma once

#include "aws/session.hpp"
#include "support/fake_clock.hpp"
#include "support/scripted_transport.hpp"
#include "support/values.hpp"

namespace davit::aws {

inline std::string parameter(const http::Request& request, std::string_view name) {
  for (const auto& [key, value] : http::decodeParameters(request.body)) {
    if (key == name) return value;
  }
  return {};
}

inline http::Response replyTo(const http::Request& request, std::string_view content) {
  return {.status = 200,
          .body = fmt::format("<{0}Response><{0}Result>{1}</{0}Result></{0}Response>", parameter(request, "Action"),
                              content)};
}

inline http::Response errorReply(int status, std::string_view code, std::string_view message = "no") {
  return {.status = status,
          .body = fmt::format("<ErrorResponse><Error><Code>{}</Code><Message>{}</Message></Error>"
                              "<RequestId>request-1</RequestId></ErrorResponse>",
                              code, message)};
}

/// A cloud that says who the caller is, and leaves every other answer to the test.
class ScriptedCloud : public testing::Test {
 public:
  test::FakeClock clock;
  test::ScriptedTransport transport;
  Environment environment{{{"AWS_REGION", "eu-west-1"}, {"AWS_ACCESS_KEY_ID", "OWN"}, {"AWS_SECRET_ACCESS_KEY", "s"}}};
  Cloud cloud{transport, clock, environment, {.requestsPerSecond = 10}};
  std::function<Result<http::Response>(const http::Request&)> answer;

  ScriptedCloud() {
    transport.answer = [this](const http::Request& request) -> Result<http::Response> {
      if (parameter(request, "Action") != "GetCallerIdentity") return answer(request);
      const bool abroad = request.signature->accessKeyId == "ABROAD";
      return replyTo(request, fmt::format("<Arn>arn:aws:sts::{}:assumed-role/admin/me</Arn>",
                                          abroad ? "222222222222" : "111111111111"));
    };
  }

  [[nodiscard]] Session session() const { return test::must(cloud.ownSession("")); }

  [[nodiscard]] std::vector<http::Request> sent(std::string_view action) const {
    std::vector<http::Request> requests = transport.requests;
    std::erase_if(requests, [&](const http::Request& request) { return parameter(request, "Action") != action; });
    return requests;
  }
};

}  // namespace davit::aws
