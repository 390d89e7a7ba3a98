#pragma once

#include "base/json.hpp"

/// Comparing a live object with the fields that we want of it. `ensureObject` states the rules.
namespace davit::engine {

bool covers(const Json& live, const Json& desired);

/// The part of `live` that `desired` speaks of. Where `desired` has a secret, so does the result.
Json inShapeOf(const Json& desired, const Json& live);

/// The merge patch that makes `live` cover `desired`.
Json shortfall(const Json& live, const Json& desired);

/// The same without the nulls in its maps.
Json withoutNulls(const Json& value);

}  // namespace davit::engine
