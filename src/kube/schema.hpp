#pragma once

#include <memory>
#include <optional>

#include "kube/manifests.hpp"

namespace re2 {
class RE2;
}

namespace davit::kube {

/// A structural OpenAPI schema, as in a CRD, less its CEL rules. One left as it is constructed allows anything.
struct Schema {
  enum class Type { Any, Object, Array, String, Integer, Number, Boolean, IntOrString };
  using Ptr = std::shared_ptr<const Schema>;

  Type type = Type::Any;
  bool nullable = false;
  Json defaultValue;
  JsonArray allowed;
  std::string format;  ///< `password` keeps a value out of messages.
  std::shared_ptr<const re2::RE2> pattern;
  /// Of a number's value, a string's length or a list's size.
  std::optional<std::int64_t> least;
  std::optional<std::int64_t> most;

  std::map<std::string, Ptr, std::less<>> properties;
  Strings required;
  std::string keyFormat;
  /// For the items of a list, and the values of a map that are not properties. Without it, a map has no other keys.
  Ptr rest;
  /// Set if a list's items must differ: in these fields or, given none, as a whole.
  std::optional<Strings> uniqueBy;

  /// Fails on a keyword that would not be enforced.
  static Result<Schema> compile(const Json& definition);

  /// What is wrong with a scalar or list that is of the right type. Empty if nothing is.
  [[nodiscard]] std::string objectionTo(const Json& value) const;
};

/// What text of a format must be like, if it is not. Empty if it is.
std::string formatObjection(std::string_view format, std::string_view text);

}  // namespace davit::kube
