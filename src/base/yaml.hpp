#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace davit {

/// The documents in a file, read as kubectl reads them. Empty documents are left out. Errors start with
/// `name:line:column`.
Result<std::vector<Json>> parseYaml(std::string_view bytes, std::string_view name);

/// One block-style document that reads back as the same value.
std::string toYaml(const Json& value);

}  // namespace davit
