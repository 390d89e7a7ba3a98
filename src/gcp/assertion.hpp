#pragma once

#include "base/json.hpp"

namespace davit::gcp {

/// A JWT with these claims, signed with RS256 by a service account's PEM key.
Result<std::string> signAssertion(const Json& claims, const std::string& keyId, const std::string& privateKey);

}  // namespace davit::gcp
