#include "engine/values.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace davit::engine {
namespace {

constexpr std::string_view kSecretKey = "\uFDD0secret";

template <class OnKey, class OnValue>
Json mapChildren(const Json& value, const OnKey& onKey, const OnValue& onValue) {
  if (const JsonObject* object = value.if_object()) {
    JsonObject mapped(object->size());
    for (const auto& entry : *object) mapped[onKey(entry.key())] = onValue(entry.value());
    return mapped;
  }
  if (const JsonArray* array = value.if_array()) {
    JsonArray mapped;
    mapped.reserve(array->size());
    for (const Json& item : *array) mapped.push_back(onValue(item));
    return mapped;
  }
  return value;
}

bool objectFulfils(const JsonObject& actual, const JsonObject& promised) {
  return actual.size() == promised.size() && std::ranges::all_of(actual, [&](const auto& entry) {
           if (const Json* same = promised.if_contains(entry.key())) return fulfils(entry.value(), *same);
           return std::ranges::any_of(promised, [&](const auto& candidate) {
             return fulfilsText(entry.key(), candidate.key()) && fulfils(entry.value(), candidate.value());
           });
         });
}

}  // namespace

bool isUnknown(std::string_view text) { return containsText(text, kUnknown); }

bool holdsUnknown(const Json& value) {
  if (isSecret(value)) return holdsUnknown(member(value, kSecretKey));
  if (const auto* text = value.if_string()) return isUnknown(*text);
  return std::ranges::any_of(arrayAt(value), holdsUnknown) ||
         std::ranges::any_of(objectAt(value),
                             [](const auto& entry) { return isUnknown(entry.key()) || holdsUnknown(entry.value()); });
}

Json secret(Json value, Json shown) {
  JsonObject marked;
  marked[kSecretKey] = std::move(value);
  marked["shown"] = std::move(shown);
  return marked;
}

bool isSecret(const Json& value) { return objectAt(value).contains(kSecretKey); }

bool holdsSecret(const Json& value) {
  return isSecret(value) || std::ranges::any_of(arrayAt(value), holdsSecret) ||
         std::ranges::any_of(objectAt(value), [](const auto& entry) { return holdsSecret(entry.value()); });
}

Json revealed(const Json& value) {
  if (isSecret(value)) return revealed(member(value, kSecretKey));
  return mapChildren(value, [](std::string_view key) { return key; }, revealed);
}

Json redacted(const Json& value) {
  if (isSecret(value)) return at(value, "shown").is_null() ? Json("(sensitive)") : at(value, "shown");
  if (value.is_string()) return Json(redactedText(value.get_string()));
  return mapChildren(value, redactedText, redacted);
}

std::string redactedText(std::string_view text) { return replaceAll(text, kUnknown, "(known after apply)"); }

bool fulfils(const Json& actual, const Json& promised) {
  if (isSecret(actual) || isSecret(promised)) return fulfils(revealed(actual), revealed(promised));
  if (const auto* text = promised.if_string()) {
    return *text == kUnknown || (actual.is_string() && fulfilsText(actual.get_string(), *text));
  }
  if (actual.is_object() && promised.is_object()) return objectFulfils(actual.get_object(), promised.get_object());
  if (actual.is_array() && promised.is_array()) {
    return std::ranges::equal(actual.get_array(), promised.get_array(), fulfils);
  }
  return actual == promised;
}

bool fulfilsText(std::string_view actual, std::string_view promised) {
  std::size_t gap = promised.find(kUnknown);
  if (gap == std::string_view::npos) return actual == promised;
  if (!actual.starts_with(promised.substr(0, gap))) return false;
  actual.remove_prefix(gap);
  while (true) {
    promised.remove_prefix(gap + kUnknown.size());
    gap = promised.find(kUnknown);
    if (gap == std::string_view::npos) return actual.ends_with(promised);
    const std::size_t found = actual.find(promised.substr(0, gap));
    if (found == std::string_view::npos) return false;
    actual.remove_prefix(found + gap);
  }
}

}  // namespace davit::engine
