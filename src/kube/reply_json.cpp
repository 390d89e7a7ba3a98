#include "kube/reply_json.hpp"

namespace davit::kube {
namespace {

std::string withoutDeepValues(std::string_view text) {
  std::string kept;
  std::size_t depth = 0;
  bool inString = false;
  bool escaped = false;
  for (const char letter : text) {
    const bool opens = !inString && (letter == '{' || letter == '[');
    const bool closes = !inString && (letter == '}' || letter == ']');
    if (opens && ++depth == kMaxNesting + 1) kept += "null";
    if (depth <= kMaxNesting) kept += letter;
    if (closes && depth > 0) --depth;
    if (letter == '"' && !escaped) inString = !inString;
    escaped = letter == '\\' && !escaped;
  }
  return kept;
}

}  // namespace

Result<Json> parseReplyJson(std::string_view text) {
  Result<Json> whole = parseJson(text);
  return whole ? std::move(whole) : parseJson(withoutDeepValues(text));
}

}  // namespace davit::kube
