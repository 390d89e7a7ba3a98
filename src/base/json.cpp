#include "base/json.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace davit {
namespace {

std::pair<std::string_view, std::string_view> splitFirstKey(std::string_view path) {
  const auto dot = path.find('.');
  if (dot == std::string_view::npos) return {path, {}};
  return {path.substr(0, dot), path.substr(dot + 1)};
}

void printPretty(std::string& out, const Json& value, std::size_t depth) {
  const auto startLine = [&](std::size_t level) { out.append("\n").append(2 * level, ' '); };
  if (!objectAt(value).empty()) {
    char lead = '{';
    for (const auto& entry : value.get_object()) {
      out += std::exchange(lead, ',');
      startLine(depth + 1);
      out += boost::json::serialize(entry.key()) + ": ";
      printPretty(out, entry.value(), depth + 1);
    }
    startLine(depth);
    out += '}';
  } else if (!arrayAt(value).empty()) {
    char lead = '[';
    for (const Json& item : value.get_array()) {
      out += std::exchange(lead, ',');
      startLine(depth + 1);
      printPretty(out, item, depth + 1);
    }
    startLine(depth);
    out += ']';
  } else {
    out += toJson(value);
  }
}

void copyPath(const Json& from, std::string_view path, Json& to) {
  if (path.empty()) {
    to = from;
  } else if (const JsonArray* items = from.if_array()) {
    if (!to.is_array()) to.emplace_array().resize(items->size());
    for (std::size_t i = 0; i < items->size(); ++i) copyPath((*items)[i], path, to.get_array()[i]);
  } else if (from.is_object()) {
    if (!to.is_object()) to.emplace_object();
    const auto [key, rest] = splitFirstKey(path);
    if (const Json& child = member(from, key); !child.is_null()) copyPath(child, rest, to.get_object()[key]);
  }
}

}  // namespace

Result<Json> parseJson(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  boost::json::error_code failure;
  Json value = boost::json::parse(text, failure, {}, options);
  if (failure) return invalid("not valid JSON: {}", failure.message());
  return value;
}

std::string toJson(const Json& value) {
  // Boost writes 4.2 as 4.2E0, which is valid but not how people write it.
  return value.is_double() ? fmt::format("{}", value.get_double()) : boost::json::serialize(value);
}

std::string toPrettyJson(const Json& value) {
  std::string out;
  printPretty(out, value, 0);
  return out;
}

const Json& member(const Json& value, std::string_view key) {
  static const Json null;
  const Json* found = value.is_object() ? value.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : null;
}

const Json& at(const Json& value, std::string_view path) {
  const Json* found = &value;
  while (!path.empty()) {
    const auto [key, rest] = splitFirstKey(path);
    found = &member(*found, key);
    path = rest;
  }
  return *found;
}

std::string textAt(const Json& value, std::string_view path) {
  const auto* text = at(value, path).if_string();
  return text != nullptr ? std::string(text->data(), text->size()) : std::string();
}

bool flagAt(const Json& value, std::string_view path) {
  const bool* flag = at(value, path).if_bool();
  return flag != nullptr && *flag;
}

std::int64_t numberAt(const Json& value, std::string_view path) {
  boost::json::error_code notAnInteger;
  const auto number = at(value, path).to_number<std::int64_t>(notAnInteger);
  return notAnInteger ? 0 : number;
}

const JsonArray& arrayAt(const Json& value, std::string_view path) {
  static const JsonArray empty;
  const JsonArray* array = at(value, path).if_array();
  return array != nullptr ? *array : empty;
}

const JsonObject& objectAt(const Json& value, std::string_view path) {
  static const JsonObject empty;
  const JsonObject* object = at(value, path).if_object();
  return object != nullptr ? *object : empty;
}

Strings stringsAt(const Json& value, std::string_view path) {
  Strings strings;
  for (const Json& item : arrayAt(value, path)) strings.push_back(textAt(item));
  return strings;
}

StringMap stringMapAt(const Json& value, std::string_view path) {
  StringMap strings;
  for (const auto& entry : objectAt(value, path)) strings.emplace(entry.key(), textAt(entry.value()));
  return strings;
}

Json& slot(Json& value, std::string_view path) {
  if (path.empty()) return value;
  if (!value.is_object()) value.emplace_object();
  const auto [key, rest] = splitFirstKey(path);
  return slot(value.get_object()[key], rest);
}

Json textOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

JsonArray toArray(const Strings& strings) { return JsonArray(strings.begin(), strings.end()); }

JsonObject toObject(const StringMap& strings) {
  JsonObject object(strings.size());
  for (const auto& [key, value] : strings) object[key] = value;
  return object;
}

Json project(const Json& value, const Strings& paths) {
  Json kept;
  for (const std::string& path : paths) copyPath(value, path, kept);
  return kept;
}

void applyMergePatch(Json& target, const Json& patch) {
  if (!patch.is_object()) {
    target = patch;
    return;
  }
  if (!target.is_object()) target.emplace_object();
  for (const auto& entry : patch.get_object()) {
    if (entry.value().is_null()) {
      target.get_object().stable_erase(entry.key());
    } else {
      applyMergePatch(target.get_object()[entry.key()], entry.value());
    }
  }
}

JsonObject mergePatchBetween(const JsonObject& from, const JsonObject& to) {
  JsonObject patch;
  for (const auto& entry : from) {
    if (!to.contains(entry.key())) patch[entry.key()] = nullptr;
  }
  for (const auto& entry : to) {
    const Json* old = from.if_contains(entry.key());
    if (old != nullptr && *old == entry.value()) continue;
    if (old != nullptr && old->is_object() && entry.value().is_object()) {
      patch[entry.key()] = mergePatchBetween(old->get_object(), entry.value().get_object());
    } else {
      patch[entry.key()] = entry.value();
    }
  }
  return patch;
}

}  // namespace davit
