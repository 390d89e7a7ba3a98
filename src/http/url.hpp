#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace davit::http {

using Parameters = std::vector<std::pair<std::string, std::string>>;

struct Url {
  std::string scheme;  ///< In lower case, as is the host.
  std::string host;    ///< An IPv6 address keeps its brackets.
  std::string port;    ///< Empty unless written.
  std::string path;    ///< Still encoded, with no final slash.
  std::string query;
  std::string fragment;

  /// `host` or `host:port`.
  [[nodiscard]] std::string authority() const { return port.empty() ? host : host + ":" + port; }
  [[nodiscard]] std::string origin() const { return scheme + "://" + authority(); }
};

/// Takes http and https URLs without a user name. The error does not repeat the text.
Result<Url> parseUrl(std::string_view text);

/// Encodes all but letters, digits and `-._~`.
std::string percentEncode(std::string_view text);
std::string percentDecode(std::string_view text);
/// `a=1&b=2`, for a query or a form.
std::string encodeParameters(const Parameters& parameters);
Parameters decodeParameters(std::string_view text);

}  // namespace davit::http
