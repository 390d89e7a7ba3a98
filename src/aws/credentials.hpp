#pragma once

#include <string>

#include "base/json.hpp"
#include "base/time.hpp"

namespace davit::aws {

struct Credentials {
  std::string accessKeyId;
  std::string secretAccessKey;
  std::string sessionToken;
  TimePoint expires = TimePoint::max();
};

/// The parameters of STS AssumeRole. All but the role are optional.
struct RoleRequest {
  std::string roleArn;
  std::string sessionName;
  std::int64_t durationSeconds = 0;  ///< 0 asks for the shortest session, 15 minutes.
  std::string externalId;
  std::string inlinePolicy;
  Strings policyArns;
};

/// Whose credentials they are, as STS tells it.
struct Caller {
  std::string partition;
  std::string account;
  std::string arn;
  bool isRoot = false;

  /// The ARN of the user or role: `arn:P:sts::A:assumed-role/R/S` gives `arn:P:iam::A:role/R`.
  [[nodiscard]] std::string principalArn() const;
  /// The ARN of something in this account's IAM, such as `role/admin`.
  [[nodiscard]] std::string iamArn(std::string_view resource) const;
};

}  // namespace davit::aws
