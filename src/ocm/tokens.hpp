#pragma once

#include <string>

#include "base/memo.hpp"
#include "http/transport.hpp"
#include "ocm/site.hpp"

namespace davit::ocm {

/// A service account, or else an offline, refresh, access or pull-secret token.
struct Credentials {
  std::string clientId;
  std::string clientSecret;
  std::string token;
  std::string origin;  ///< Where a person can replace them, for errors: "Secret team/ocm".

  [[nodiscard]] bool isServiceAccount() const { return !clientId.empty() && !clientSecret.empty(); }
  [[nodiscard]] bool empty() const { return !isServiceAccount() && token.empty(); }
  /// When they stop working, if they say so themselves. Only a person can replace them.
  [[nodiscard]] std::optional<TimePoint> expiry() const;
};

/// The `reason` of an Error that comes from credentials that are missing, not allowed or refused.
inline constexpr std::string_view kLoginFailed = "OCMLoginFailed";

/// Trades credentials for access tokens, and keeps each in memory until shortly before it expires. Any thread may call.
class Tokens {
 public:
  Tokens(http::Transport& transport, const Clock& clock, Site site, Credentials credentials);

  /// The value of the Authorization header.
  Result<std::string> authorization();
  /// Drops a value that the API turned down. False if no other can be had.
  bool discard(const std::string& authorization);

 private:
  Result<Expiring<std::string>> obtain();
  Result<Expiring<std::string>> exchange();
  [[nodiscard]] http::Request grantRequest();

  http::Transport& transport_;
  const Clock& clock_;
  const Site site_;
  const Credentials credentials_;
  Memo<std::string> current_;
  std::mutex mutex_;
  std::string refreshToken_;  ///< SSO may replace the one that we were given.
};

}  // namespace davit::ocm
