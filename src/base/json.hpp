#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "base/result.hpp"

namespace davit {

// Build objects as JsonObject{{"key", value}}. Never brace-initialise a Json: Json{x} is the array [x].
using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;
using StringMap = std::map<std::string, std::string, std::less<>>;
using Strings = std::vector<std::string>;

inline constexpr std::size_t kMaxNesting = 256;

Result<Json> parseJson(std::string_view text);
std::string toJson(const Json& value);
/// Indented by two spaces, with no final newline.
std::string toPrettyJson(const Json& value);

// Lenient reading. A path is keys joined by dots. What is absent, or of another type, reads as empty.

/// One member, for keys that may hold a dot.
const Json& member(const Json& value, std::string_view key);
const Json& at(const Json& value, std::string_view path);
std::string textAt(const Json& value, std::string_view path = {});
bool flagAt(const Json& value, std::string_view path = {});
std::int64_t numberAt(const Json& value, std::string_view path = {});
const JsonArray& arrayAt(const Json& value, std::string_view path = {});
const JsonObject& objectAt(const Json& value, std::string_view path = {});
Strings stringsAt(const Json& value, std::string_view path = {});
StringMap stringMapAt(const Json& value, std::string_view path = {});

/// The place at a path, made along with the objects that lead to it: `slot(body, "aws.sts.role_arn") = arn`.
Json& slot(Json& value, std::string_view path);

/// Null for empty text.
Json textOrNull(std::string_view text);
JsonArray toArray(const Strings& strings);
JsonObject toObject(const StringMap& strings);

/// A copy that has only these paths. Arrays on the way are looked through.
Json project(const Json& value, const Strings& paths);

/// RFC 7386: objects merge, null removes, anything else replaces.
void applyMergePatch(Json& target, const Json& patch);
/// The merge patch that turns one object into the other.
JsonObject mergePatchBetween(const JsonObject& from, const JsonObject& to);

}  // namespace davit
