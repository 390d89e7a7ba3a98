#include "base/cidr.hpp"

#include <arpa/inet.h>

#include <fmt/format.h>

#include "base/text.hpp"

namespace davit {
namespace {

std::uint32_t maskOf(int prefix) { return prefix == 0 ? 0 : ~std::uint32_t{0} << (32 - prefix); }

}  // namespace

std::optional<Cidr> Cidr::parse(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2 || text.find_first_not_of("0123456789./") != std::string::npos) return std::nullopt;
  const int prefix = static_cast<int>(std::min<std::int64_t>(parseInteger(parts[1]).value_or(33), 33));
  in_addr address{};
  if (prefix > 32 || inet_pton(AF_INET, parts[0].c_str(), &address) != 1) return std::nullopt;
  return Cidr{ntohl(address.s_addr) & maskOf(prefix), prefix};
}

std::string Cidr::text() const {
  return fmt::format("{}.{}.{}.{}/{}", first >> 24, (first >> 16) & 255, (first >> 8) & 255, first & 255, prefix);
}

bool Cidr::overlaps(const Cidr& other) const {
  return ((first ^ other.first) & maskOf(std::min(prefix, other.prefix))) == 0;
}

}  // namespace davit
