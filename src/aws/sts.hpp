#pragma once

#include "aws/query.hpp"

namespace davit::aws {

Result<Caller> getCallerIdentity(const Channel& channel);
Result<Credentials> assumeRole(const Channel& channel, const RoleRequest& role);
/// The token is the proof, so the channel needs no credentials.
Result<Credentials> assumeRoleWithWebIdentity(const Channel& channel, const RoleRequest& role,
                                              const std::string& token);

/// Reads the object in which STS, a container agent, an instance and a credential process all give keys.
Result<Credentials> credentialsFrom(const Json& object);

}  // namespace davit::aws
