#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace davit {

/// An IPv4 range, with its host bits zeroed.
struct Cidr {
  std::uint32_t first = 0;
  int prefix = 0;

  static std::optional<Cidr> parse(const std::string& text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool overlaps(const Cidr& other) const;
};

}  // namespace davit
