#include "controllers/control_plane/difference.hpp"

#include <algorithm>

namespace davit::control_plane {
namespace {

bool membersAgree(const Json& some, const Json& others) {
  return std::ranges::all_of(objectAt(some),
                             [&](const auto& entry) { return agree(entry.value(), member(others, entry.key())); });
}

Json emptyLike(const Json& value) {
  if (value.is_array()) return JsonArray();
  return value.is_object() ? Json(JsonObject()) : Json("");
}

}  // namespace

bool isBlank(const Json& value) {
  if (value.is_object()) {
    return std::ranges::all_of(value.get_object(), [](const auto& entry) { return isBlank(entry.value()); });
  }
  return value.is_null() || value == Json(false) || value == Json("") || (value.is_array() && arrayAt(value).empty());
}

bool agree(const Json& left, const Json& right) {
  if (left == right) return true;
  if (isBlank(left) || isBlank(right)) return isBlank(left) && isBlank(right);
  if (left.is_object() && right.is_object()) return membersAgree(left, right) && membersAgree(right, left);
  if (!left.is_array() || !right.is_array()) return false;
  const auto covers = [](const JsonArray& whole, const JsonArray& part) {
    return std::ranges::all_of(part, [&](const Json& item) {
      return std::ranges::any_of(whole, [&](const Json& other) { return agree(item, other); });
    });
  };
  return covers(left.get_array(), right.get_array()) && covers(right.get_array(), left.get_array());
}

void setUnlessBlank(Json& target, std::string_view path, const Json& value) {
  if (!isBlank(value)) slot(target, path) = value;
}

void Difference::compare(const Json& live, const Json& wanted, std::string_view path) {
  const Json& old = at(live, path);
  const Json& next = at(wanted, path);
  if (agree(old, next)) return;
  if (before.is_null()) before.emplace_object();
  setUnlessBlank(before, path, old);
  slot(after, path) = next.is_null() ? emptyLike(old) : next;
}

}  // namespace davit::control_plane
