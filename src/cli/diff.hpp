#pragma once

#include "base/json.hpp"

namespace davit::cli {

enum class Mark { Same, Added, Removed, Changed, Elided };

struct DiffLine {
  Mark mark = Mark::Same;
  std::size_t depth = 0;
  std::string text;

  bool operator==(const DiffLine&) const = default;
};

/// The difference between two maps, field by field, laid out like YAML. Null counts as absent. Lists and multi-line
/// texts are compared item by item, and what is the same is summed up. Secrets are compared, and never shown.
std::vector<DiffLine> diffFields(const Json& before, const Json& after);

}  // namespace davit::cli
