#include "base/decode.hpp"

#include "base/text.hpp"

namespace davit {

Error toError(const Problems& problems) {
  Strings lines;
  for (const auto& [path, message] : problems) lines.push_back(path.empty() ? message : path + ": " + message);
  return invalid("{}", join(lines, "; "));
}

namespace detail {

void reportMismatch(const Json& found, std::string_view wanted, const std::string& path, Problems& problems) {
  const bool quotingHelps = wanted == "a string" && (found.is_number() || found.is_bool());
  problems.push_back({path, fmt::format("must be {}{}", wanted, quotingHelps ? "; put the value in quotes" : "")});
}

void decodeInto(const Json& from, std::string& to, const std::string& path, Problems& problems) {
  if (!from.is_string()) reportMismatch(from, "a string", path, problems);
  to = textAt(from);
}

void decodeInto(const Json& from, bool& to, const std::string& path, Problems& problems) {
  if (!from.is_bool()) reportMismatch(from, "true or false", path, problems);
  to = flagAt(from);
}

void decodeInto(const Json& from, std::int64_t& to, const std::string& path, Problems& problems) {
  if (!from.is_int64()) reportMismatch(from, "a whole number", path, problems);
  to = numberAt(from);
}

void decodeInto(const Json& from, Json& to, const std::string& /*path*/, Problems& /*problems*/) { to = from; }

void decodeInto(const Json& from, StringMap& to, const std::string& path, Problems& problems) {
  if (!from.is_object()) reportMismatch(from, "a map", path, problems);
  for (const auto& entry : objectAt(from)) {
    const std::string key(entry.key());
    decodeInto(entry.value(), to[key], fmt::format("{}.{}", path, key), problems);
  }
}

}  // namespace detail
}  // namespace davit
