#pragma once

#include "aws/chain.hpp"
#include "aws/query.hpp"

namespace davit::aws {

/// Gets fresh credentials from the chain's source, and assumes its roles. Token files are read anew each time, since
/// Kubernetes rotates them. `sts` has no credentials.
Result<Credentials> fetchCredentials(const Chain& chain, const Channel& sts, const Environment& environment);

}  // namespace davit::aws
