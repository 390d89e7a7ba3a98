#pragma once

#include "base/json.hpp"

namespace davit::ocm {

/// Builds a list's `search` parameter: each `?` becomes the next value, quoted. A value that could end its quotes is
/// refused. After LIKE, `%` and `_` in a value are wildcards, so confirm each hit.
Result<std::string> search(std::string_view condition, const Strings& values);

}  // namespace davit::ocm
