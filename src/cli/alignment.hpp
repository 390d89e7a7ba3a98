#pragma once

#include "cli/diff.hpp"

namespace davit::cli {

/// One item of two aligned sequences: in both, only in the first, or only in the second.
struct Aligned {
  Mark mark;
  std::size_t before;  ///< Its index in the first, unless it is Added.
  std::size_t after;   ///< Its index in the second, unless it is Removed.
};

/// Aligns by longest common subsequence, removals before additions. Where more than about 2,000 items differ on each
/// side it gives up, and replaces them all.
std::vector<Aligned> align(const Strings& before, const Strings& after);

}  // namespace davit::cli
