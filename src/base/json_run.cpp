#include "base/json_run.hpp"

#include <boost/json/basic_parser_impl.hpp>

#include "base/json.hpp"
#include "base/text.hpp"

namespace davit {
namespace {

// NOLINTBEGIN(readability-identifier-naming): the names are Boost's.
struct IgnoreJson {
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  using Text = boost::json::string_view;
  using Failure = boost::json::error_code;
  static constexpr auto mark = [](const auto&...) { return true; };
  static constexpr auto on_document_begin = mark, on_document_end = mark, on_object_begin = mark, on_object_end = mark,
                        on_array_begin = mark, on_array_end = mark, on_bool = mark, on_null = mark;
  static constexpr auto text = [](Text, const auto&...) { return true; };
  static constexpr auto on_key_part = text, on_key = text, on_string_part = text, on_string = text,
                        on_number_part = text, on_comment_part = text, on_comment = text;
  static constexpr auto number = [](auto, Text, Failure&) { return true; };
  static constexpr auto on_int64 = number, on_uint64 = number, on_double = number;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

bool isRunOfJson(std::string_view text) {
  if (!trim(text).starts_with('{')) return false;
  boost::json::parse_options options;
  options.max_depth = kMaxNesting;
  boost::json::basic_parser<IgnoreJson> parser(options);
  boost::json::error_code failure;
  while (!failure && !text.empty()) {
    parser.reset();
    text.remove_prefix(parser.write_some(false, text.data(), text.size(), failure));
  }
  return !failure;
}

}  // namespace davit
