#pragma once

#include "kube/schema.hpp"

namespace davit::kube {

/// The value as the API server would store it: nulls dropped and defaults filled in. Adds a finding for all that the
/// schema refuses, for repeated keys and for values that YAML damages. Where a mistake is plain, such as missing quotes
/// or a misspelt key, the value is what was meant, so that later checks do not trip over it again.
Json walkSchema(const Schema& schema, const YamlNode& node, Findings& findings);

}  // namespace davit::kube
