#pragma once

#include "base/json.hpp"

/// IAM policy documents. IAM stores them by meaning and gives them back in a form of its own.
namespace davit::aws {

/// A document as GetRole or GetPolicyVersion gives it: percent-encoded by IAM, and plain by some of its stand-ins.
Result<Json> decodePolicy(std::string_view text);

/// The same policy in one layout, so that two can be compared field by field: `Statement` is a list, other lists are
/// sorted and hold nothing twice, and a list of one is that value.
Json tidyPolicy(const Json& document);

/// Whether two documents say the same, whatever their layout, order, labels and letter case where IAM ignores it.
bool samePolicy(const Json& one, const Json& other);

/// The values at a place in a statement that holds one or a list.
Strings valuesOf(const Json& oneOrMany);

}  // namespace davit::aws
