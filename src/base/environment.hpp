#pragma once

#include "base/json.hpp"

namespace davit {

/// Environment variables as a value, so that what reads them can be tested.
struct Environment {
  StringMap variables;

  static Environment current();
  /// An empty variable counts as unset.
  [[nodiscard]] std::string get(std::string_view name, std::string_view otherwise = {}) const;
};

}  // namespace davit
