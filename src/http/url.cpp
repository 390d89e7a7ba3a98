#include "http/url.hpp"

#include <memory>

#include <curl/curl.h>

#include "base/text.hpp"

namespace davit::http {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string partOf(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url, which, &text, 0) != CURLUE_OK) return {};
  return CurlText(text, curl_free).get();
}

}  // namespace

Result<Url> parseUrl(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle(curl_url(), curl_url_cleanup);
  const bool parsed = !contains(text, '\0') && curl_url_set(handle.get(), CURLUPART_URL, std::string(text).c_str(),
                                                            CURLU_DISALLOW_USER) == CURLUE_OK;
  Url url{.scheme = partOf(handle.get(), CURLUPART_SCHEME),
          .host = lowerCase(partOf(handle.get(), CURLUPART_HOST)),
          .port = partOf(handle.get(), CURLUPART_PORT),
          .path = partOf(handle.get(), CURLUPART_PATH),
          .query = partOf(handle.get(), CURLUPART_QUERY),
          .fragment = partOf(handle.get(), CURLUPART_FRAGMENT)};
  if (!parsed || (url.scheme != "http" && url.scheme != "https")) {
    return invalid("not a URL of the form https://host[:port][/path]");
  }
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

std::string percentEncode(std::string_view text) {
  if (text.empty()) return {};  // To libcurl, a length of 0 means "find the terminator".
  return CurlText(curl_easy_escape(nullptr, text.begin(), static_cast<int>(text.size())), curl_free).get();
}

std::string percentDecode(std::string_view text) {
  if (text.empty()) return {};
  int size = 0;
  const CurlText decoded(curl_easy_unescape(nullptr, text.begin(), static_cast<int>(text.size()), &size), curl_free);
  return {decoded.get(), static_cast<std::size_t>(size)};
}

std::string encodeParameters(const Parameters& parameters) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parameters) pairs.push_back(percentEncode(name) + "=" + percentEncode(value));
  return join(pairs, "&");
}

Parameters decodeParameters(std::string_view text) {
  Parameters parameters;
  for (const std::string& pair : split(replaceAll(text, "+", " "), '&')) {
    const std::size_t equals = pair.find('=');
    parameters.emplace_back(percentDecode(pair.substr(0, equals)),
                            equals == std::string::npos ? "" : percentDecode(pair.substr(equals + 1)));
  }
  return parameters;
}

}  // namespace davit::http
