#include "base/ip.hpp"

#include <arpa/inet.h>

#include "base/text.hpp"

namespace davit {

std::optional<IpFamily> familyOfAddress(std::string_view address) {
  const std::string text(address);
  in6_addr parsed;
  if (contains(text, '\0')) return std::nullopt;
  if (inet_pton(AF_INET, text.c_str(), &parsed) == 1) return IpFamily::V4;
  if (inet_pton(AF_INET6, text.c_str(), &parsed) == 1) return IpFamily::V6;
  return std::nullopt;
}

std::optional<IpFamily> familyOfCidr(std::string_view cidr) {
  const std::size_t slash = cidr.find('/');
  if (slash == std::string_view::npos || contains(cidr, '-')) return std::nullopt;
  const std::optional<IpFamily> family = familyOfAddress(cidr.substr(0, slash));
  const std::optional<std::int64_t> prefix = parseInteger(cidr.substr(slash + 1));
  return prefix && *prefix <= (family == IpFamily::V4 ? 32 : 128) ? family : std::nullopt;
}

}  // namespace davit
