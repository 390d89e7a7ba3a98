#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace davit::aws {

/// `arn:<partition>:<service>:<region>:<account>:<resource>`
struct Arn {
  std::string partition;
  std::string service;
  std::string region;
  std::string account;
  std::string resource;

  static std::optional<Arn> parse(std::string_view text);
  /// Only the ARN of an IAM entity of this type, such as `role` or `policy`, with a name and path that IAM allows.
  static std::optional<Arn> parseIam(std::string_view text, std::string_view type);

  [[nodiscard]] std::string text() const;
  /// Of `role/team/a/admin`, the name is `admin` and the path `/team/a/`.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string path() const;
};

bool isAccountId(std::string_view text);
/// Whether IAM takes this as the path of a role or a policy.
bool isIamPath(std::string_view text);

}  // namespace davit::aws
