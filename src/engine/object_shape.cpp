#include "engine/object_shape.hpp"

#include <algorithm>

#include "engine/values.hpp"

namespace davit::engine {

bool covers(const Json& live, const Json& desired) {
  if (isSecret(desired)) return covers(live, revealed(desired));
  if (const JsonObject* fields = desired.if_object()) {
    return (live.is_object() || live.is_null()) && std::ranges::all_of(*fields, [&](const auto& field) {
             return covers(member(live, field.key()), field.value());
           });
  }
  if (desired.is_array()) {
    return (live.is_array() || live.is_null()) && std::ranges::equal(arrayAt(live), desired.get_array(), covers);
  }
  return live == desired;
}

Json inShapeOf(const Json& desired, const Json& live) {
  if (covers(live, desired)) return withoutNulls(desired);
  if (isSecret(desired)) return live.is_null() ? live : secret(live);
  if (desired.is_object() && live.is_object()) {
    JsonObject shaped;
    for (const auto& field : desired.get_object()) {
      Json value = inShapeOf(field.value(), member(live, field.key()));
      if (!value.is_null()) shaped[field.key()] = std::move(value);
    }
    return shaped;
  }
  if (desired.is_array() && live.is_array() && desired.get_array().size() == live.get_array().size()) {
    JsonArray shaped;
    for (const Json& item : live.get_array()) shaped.push_back(inShapeOf(desired.get_array()[shaped.size()], item));
    return shaped;
  }
  return live;
}

Json shortfall(const Json& live, const Json& desired) {
  if (!desired.is_object()) return withoutNulls(desired);
  JsonObject patch;
  for (const auto& field : desired.get_object()) {
    const Json& present = member(live, field.key());
    if (!covers(present, field.value())) patch[field.key()] = shortfall(present, field.value());
  }
  return patch;
}

Json withoutNulls(const Json& value) {
  if (const JsonArray* items = value.if_array()) {
    JsonArray kept;
    kept.reserve(items->size());
    for (const Json& item : *items) kept.push_back(withoutNulls(item));
    return kept;
  }
  if (!value.is_object()) return value;
  JsonObject kept(value.get_object().size());
  for (const auto& field : value.get_object()) {
    if (!field.value().is_null()) kept[field.key()] = withoutNulls(field.value());
  }
  return kept;
}

}  // namespace davit::engine
