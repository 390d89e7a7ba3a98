#include "http/proxy.hpp"

#include <arpa/inet.h>

#include <array>

#include "base/text.hpp"

namespace davit::http {
namespace {

/// An IP address as 32 or 128 binary digits. Empty for anything else.
std::string addressBits(std::string_view host) {
  const std::string bare(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host);
  const bool isVersion6 = contains(bare, ':');
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  if (inet_pton(isVersion6 ? AF_INET6 : AF_INET, bare.c_str(), bytes.data()) != 1) return {};
  return fmt::format("{:08b}", fmt::join(bytes.begin(), bytes.begin() + (isVersion6 ? 16 : 4), ""));
}

/// `range` is an address, perhaps with a prefix length.
bool isInRange(const std::string& address, std::string_view range) {
  const std::size_t slash = range.find('/');
  const std::string network = addressBits(range.substr(0, slash));
  const std::int64_t length =
      slash == std::string_view::npos ? std::ssize(network) : parseInteger(range.substr(slash + 1)).value_or(-1);
  return network.size() == address.size() && length >= 0 && length <= std::ssize(network) &&
         address.starts_with(network.substr(0, static_cast<std::size_t>(length)));
}

bool coversHost(std::string_view entry, const std::string& host) {
  if (const std::string address = addressBits(host); !address.empty()) return isInRange(address, entry);
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return host.ends_with(entry);
  return !entry.empty() && (host == entry || host.ends_with(fmt::format(".{}", entry)));
}

bool covers(std::string_view entry, const Url& url) {
  const std::string_view usualPort = url.scheme == "https" ? "443" : "80";
  const std::string port = fmt::format(":{}", url.port.empty() ? usualPort : url.port);
  return entry == "*" || coversHost(entry, url.host) ||
         (entry.ends_with(port) && coversHost(entry.substr(0, entry.size() - port.size()), url.host));
}

}  // namespace

std::string proxyFor(const Url& url, const Environment& environment) {
  const auto variable = [&](std::string_view name) { return environment.get(name, environment.get(lowerCase(name))); };
  const Strings exempt = split("localhost,127.0.0.0/8,::1," + lowerCase(variable("NO_PROXY")), ',');
  if (std::ranges::any_of(exempt, [&](const std::string& entry) { return covers(trim(entry), url); })) return {};
  return variable(url.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

}  // namespace davit::http
