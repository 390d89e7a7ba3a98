#pragma once

#include <map>
#include <mutex>

#include "kube/object.hpp"
#include "ocm/client.hpp"

namespace davit::access {

/// The object whose pass needs OCM. A command that has none leaves it empty.
struct OcmUser {
  kube::Kind kind;
  kube::Key key;

  auto operator<=>(const OcmUser&) const = default;
};

/// The OCM clients in use. Equal credentials share one, with its token and catalogues, and it leaves memory with its
/// last user. Any thread may call.
class OcmLogins {
 public:
  OcmLogins(http::Transport& transport, const Clock& clock) : transport_(transport), clock_(clock) {}

  /// Takes the place of the user's former login. `reference` says how the user came by it.
  ocm::Client use(const OcmUser& user, std::string reference, const ocm::Site& site,
                  const ocm::Credentials& credentials);
  /// The login that came by this reference: the user's own, or else another's.
  [[nodiscard]] std::optional<ocm::Client> last(const OcmUser& user, std::string_view reference) const;
  void forget(const OcmUser& user);

 private:
  struct Login {
    ocm::Client client;
    int users = 0;
  };
  using Logins = std::map<std::string, Login>;  ///< By a digest of the site and the credentials.
  struct Use {
    Logins::iterator login;
    std::string reference;
  };

  void endUseBy(const OcmUser& user);

  http::Transport& transport_;
  const Clock& clock_;
  mutable std::mutex mutex_;
  Logins logins_;
  std::map<OcmUser, Use> uses_;
};

}  // namespace davit::access
