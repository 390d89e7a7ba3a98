#pragma once

#include "base/json.hpp"

/// Comparing what is wanted with what OCM has, by meaning.
namespace davit::control_plane {

/// Null, false, or with nothing in it. OCM leaves such values out as it pleases.
bool isBlank(const Json& value);
/// Blank values are all alike, and lists are sets.
bool agree(const Json& left, const Json& right);

/// Sets the path, unless the value is blank.
void setUnlessBlank(Json& target, std::string_view path, const Json& value);

/// The fields of a PATCH, as they are and as they will be.
struct Difference {
  Json before;
  Json after;

  [[nodiscard]] bool empty() const { return after.is_null(); }
  /// Takes in the path if the two disagree there. A PATCH keeps what it leaves out, so a value that is no longer wanted
  /// is sent as an empty one.
  void compare(const Json& live, const Json& wanted, std::string_view path);
};

}  // namespace davit::control_plane
