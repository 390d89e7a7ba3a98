#pragma once

#include "http/transport.hpp"

namespace davit::control_plane {

struct AccessToken {
  std::string value;
  Duration lifetime{};
};

/// Trades a password for a token at the OAuth server of the cluster whose API is at `apiUrl`. A password that is turned
/// down gives a Transient error with status 401, since a new one takes a few minutes to reach the cluster.
Result<AccessToken> logInToCluster(http::Transport& transport, const std::string& apiUrl, const std::string& user,
                                   const std::string& password);

}  // namespace davit::control_plane
