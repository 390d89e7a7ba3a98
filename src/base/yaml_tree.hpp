#pragma once

#include <functional>
#include <memory>

#include "base/json.hpp"

/// YAML and JSON as written, for readers that must point at a line or keep a spelling.
namespace davit {

// Limits, besides kMaxNesting. Each 64 bytes of text count as one more value.
inline constexpr std::size_t kMaxValuesInDocument = 3'000'000;
inline constexpr std::size_t kMaxValuesFromAliases = 1'000'000;  ///< In a whole file.

/// From 1, in characters. Line 0 is nowhere.
struct Position {
  int line = 0;
  int column = 0;

  /// `name:line:column`.
  [[nodiscard]] std::string in(std::string_view name) const { return fmt::format("{}:{}:{}", name, line, column); }
  auto operator<=>(const Position&) const = default;
};

struct YamlNode;
/// An alias shares the node of its anchor.
using YamlPtr = std::shared_ptr<const YamlNode>;

struct YamlEntry {
  std::string name;  ///< The key as kubectl sends it: `on` is "true".
  YamlPtr key;
  YamlPtr value;
  Position repeats;  ///< Where the same map has this key already. To override a merged key is no repeat.
};

struct YamlNode {
  enum class Type { Scalar, List, Map };

  Type type = Type::Scalar;
  bool plain = false;  ///< A scalar without quotes or tag, whose type was guessed from its text.
  Position position;
  std::string text;  ///< A scalar's spelling, less quotes and escapes.
  Json scalar;
  std::vector<YamlPtr> items;
  std::vector<YamlEntry> entries;  ///< With merge keys applied, and of repeated keys only the last.

  [[nodiscard]] bool isNull() const { return type == Type::Scalar && scalar.is_null(); }
  /// Null if this is no map, or has no such key.
  [[nodiscard]] const YamlEntry* find(std::string_view name) const;
};

/// Hands over each document that is not empty, as soon as it is read, and stops at the first failure of either side.
/// Takes YAML in UTF-8 or UTF-16, or JSON values one after another. Errors start with `name:line:column`, and never
/// quote the input, which may hold secrets.
Result<> readYamlDocuments(std::string_view bytes, std::string_view name,
                           const std::function<Result<>(const YamlPtr&)>& onDocument);

/// Fails on infinity and NaN, which JSON lacks. `name` is the file's.
Result<Json> valueOf(const YamlNode& node, std::string_view name);

}  // namespace davit
