#include "access/ocm_logins.hpp"

#include "base/crypto.hpp"

namespace davit::access {

ocm::Client OcmLogins::use(const OcmUser& user, std::string reference, const ocm::Site& site,
                           const ocm::Credentials& credentials) {
  // The origin counts because errors name it, and one tenant must not learn of another's Secret.
  const std::string digest =
      sha256(toJson(toArray({site.apiUrl, site.tokenUrl, credentials.origin, credentials.clientId,
                             credentials.clientSecret, credentials.token})));
  const std::lock_guard lock(mutex_);
  auto login = logins_.find(digest);
  if (login == logins_.end()) login = logins_.emplace(digest, Login{{transport_, clock_, site, credentials}}).first;
  ++login->second.users;  // First, since the use that ends may be of this very login.
  endUseBy(user);
  uses_.emplace(user, Use{login, std::move(reference)});
  return login->second.client;
}

std::optional<ocm::Client> OcmLogins::last(const OcmUser& user, std::string_view reference) const {
  const std::lock_guard lock(mutex_);
  const auto cameByIt = [&](const auto& use) { return use.second.reference == reference; };
  auto use = uses_.find(user);
  if (use == uses_.end() || !cameByIt(*use)) use = std::ranges::find_if(uses_, cameByIt);
  if (use == uses_.end()) return std::nullopt;
  return use->second.login->second.client;
}

void OcmLogins::forget(const OcmUser& user) {
  const std::lock_guard lock(mutex_);
  endUseBy(user);
}

void OcmLogins::endUseBy(const OcmUser& user) {
  const auto use = uses_.extract(user);
  if (use && --use.mapped().login->second.users == 0) logins_.erase(use.mapped().login);
}

}  // namespace davit::access
