#include "aws/credentials.hpp"

#include "aws/arn.hpp"
#include "base/text.hpp"

namespace davit::aws {

std::string Caller::principalArn() const {
  const Strings parts = split(Arn::parse(arn).value_or(Arn()).resource, '/');
  return parts.size() >= 2 && parts[0] == "assumed-role" ? iamArn("role/" + parts[1]) : arn;
}

std::string Caller::iamArn(std::string_view resource) const {
  return Arn{partition, "iam", "", account, std::string(resource)}.text();
}

}  // namespace davit::aws
