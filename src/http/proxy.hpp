#pragma once

#include "base/environment.hpp"
#include "http/url.hpp"

namespace davit::http {

/// The proxy that kubectl would take to this URL, or nothing if it would go direct. Unlike libcurl, it never sends
/// loopback through a proxy. NO_PROXY may hold `*`, domains (with a leading dot, subdomains only), addresses and CIDR
/// ranges; a domain or an address may have a port.
std::string proxyFor(const Url& url, const Environment& environment);

}  // namespace davit::http
