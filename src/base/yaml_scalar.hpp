#pragma once

#include <string_view>

#include "base/json.hpp"

namespace davit {

/// What an unquoted scalar means to kubectl: YAML 1.1, but that dates and base 60 stay text. Infinity and NaN come
/// back as doubles.
Json resolvePlainScalar(std::string_view text);

/// Whether some YAML 1.1 reader would take the text, unquoted, for anything but a string.
bool readsAsAnotherType(std::string_view text);

}  // namespace davit
