#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace davit {

/// The documents in a file, read as kubectl reads them. Empty documents are left out. Errors start with
/// `name:line:column`.
Result<std::vector<Json>> parseYaml(std::string_view bytes, std::string_view name);

/// One block-style document that reads back as the same value, quoted as Go's YAML library quotes. Given a width, text
/// is folded at the first space past that column.
std::string toYaml(const Json& value, int width = -1);

}  // namespace davit
