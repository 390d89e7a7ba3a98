#pragma once

#include <string_view>

namespace davit {

/// Whether the text is a JSON object, and then any more JSON values. It builds none of them, so it needs no memory.
bool isRunOfJson(std::string_view text);

}  // namespace davit
