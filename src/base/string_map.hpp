#pragma once

#include <optional>

#include "base/json.hpp"

namespace davit {

inline std::optional<std::string> valueAt(const StringMap& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace davit
