#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace davit {

/// A version as semver.org 2.0.0 defines and orders it.
struct Semver {
  std::int64_t major = 0;
  std::int64_t minor = 0;
  std::int64_t patch = 0;
  std::vector<std::string> prerelease;

  /// Strict: three numbers, with no leading `v` or zeros. Build metadata is checked and dropped.
  static std::optional<Semver> parse(std::string_view text);

  bool operator==(const Semver&) const = default;
  std::strong_ordering operator<=>(const Semver& other) const;
};

}  // namespace davit
