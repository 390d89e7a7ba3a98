#include "base/yaml_scalar.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include <re2/re2.h>

#include "base/text.hpp"

namespace davit {
namespace {

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> words) { return contains(words, text); }

/// Takes the prefix that names the base off the digits.
int takeBase(std::string_view& digits) {
  if (digits.size() < 2 || digits[0] != '0') return 10;
  const std::size_t prefix = std::string_view("xXoObB").find(digits[1]);
  if (prefix == std::string_view::npos) return 8;
  digits.remove_prefix(2);
  return std::array{16, 8, 2}.at(prefix / 2);
}

Json integerOrNull(std::string_view digits, bool negative) {
  const int base = takeBase(digits);
  std::uint64_t size = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), size, base);
  if (failure != std::errc() || end != digits.end()) return nullptr;
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  if (negative) return size <= kSignBit ? Json(static_cast<std::int64_t>(0 - size)) : Json();
  return size < kSignBit ? Json(static_cast<std::int64_t>(size)) : Json(size);
}

Json floatOrNull(std::string_view digits, bool negative) {
  // from_chars would also take "inf", "nan" and a second sign.
  if (digits.find_first_of(".0123456789") != 0) return nullptr;
  double number = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), number);
  if (failure != std::errc() || end != digits.end()) return nullptr;
  if (negative) number = -number;
  // kubectl sends JSON, where 1e3 and 1000 are the same.
  if (number == std::trunc(number) && std::abs(number) < 0x1p63) return static_cast<std::int64_t>(number);
  return number;
}

Json numberOrNull(std::string_view text) {
  if (text.substr(0, 1).find_first_of("+-.0123456789") != 0) return nullptr;
  if (isAnyOf(text, {".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::quiet_NaN();
  const bool negative = text[0] == '-';
  const bool hasSign = negative || text[0] == '+';
  if (isAnyOf(text.substr(hasSign ? 1 : 0), {".inf", ".Inf", ".INF"})) return std::numeric_limits<double>::infinity();
  const std::string digits = replaceAll(text.substr(hasSign ? 1 : 0), "_", "");
  Json integer = integerOrNull(digits, negative);
  return integer.is_null() ? floatOrNull(digits, negative) : integer;
}

bool isDateOrBase60(std::string_view text) {
  if (text.substr(0, 1).find_first_of("+-0123456789") != 0) return false;
  static const RE2 pattern(R"([-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?|\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01]))"
                           R"(([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| +\d\d?:\d\d?:\d\d?(\.\d+)?)?)");
  return RE2::FullMatch(text, pattern);
}

}  // namespace

Json resolvePlainScalar(std::string_view text) {
  if (text.size() <= 5) {
    if (isAnyOf(text, {"", "~", "null", "Null", "NULL"})) return nullptr;
    if (isAnyOf(text, {"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"})) return true;
    if (isAnyOf(text, {"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"})) return false;
  }
  Json number = numberOrNull(text);
  return number.is_null() ? Json(text) : number;
}

bool readsAsAnotherType(std::string_view text) { return !resolvePlainScalar(text).is_string() || isDateOrBase60(text); }

}  // namespace davit
