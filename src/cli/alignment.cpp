#include "cli/alignment.hpp"

#include <algorithm>

namespace davit::cli {
namespace {

constexpr std::size_t kMaxAlignmentCells = 4'000'000;

}  // namespace

std::vector<Aligned> align(const Strings& before, const Strings& after) {
  const std::size_t start = std::ranges::mismatch(before, after).in1 - before.begin();
  std::size_t rows = before.size() - start;
  std::size_t columns = after.size() - start;
  while (rows > 0 && columns > 0 && before[start + rows - 1] == after[start + columns - 1]) --rows, --columns;

  // common(i, j) is the length of what the middle parts share from those offsets on.
  std::vector<std::uint32_t> table(rows * columns <= kMaxAlignmentCells ? rows * columns : 0);
  const auto common = [&](std::size_t i, std::size_t j) {
    return table.empty() || i >= rows || j >= columns ? 0 : table[i * columns + j];
  };
  for (std::size_t cell = table.size(); cell-- > 0;) {
    const std::size_t i = cell / columns;
    const std::size_t j = cell % columns;
    table[cell] =
        before[start + i] == after[start + j] ? common(i + 1, j + 1) + 1 : std::max(common(i + 1, j), common(i, j + 1));
  }

  std::vector<Aligned> items;
  for (std::size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    const bool oldLeft = i < start + rows;
    const bool newLeft = j < start + columns;
    if (i < start || (!oldLeft && !newLeft) || (oldLeft && newLeft && before[i] == after[j])) {
      items.push_back({Mark::Same, i++, j++});
    } else if (oldLeft && (!newLeft || common(i - start + 1, j - start) >= common(i - start, j - start + 1))) {
      items.push_back({Mark::Removed, i++, j});
    } else {
      items.push_back({Mark::Added, i, j++});
    }
  }
  return items;
}

}  // namespace davit::cli
