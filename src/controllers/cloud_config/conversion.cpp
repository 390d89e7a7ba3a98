#include "controllers/cloud_config/conversion.hpp"

#include "base/text.hpp"

namespace davit::cloud_config {
namespace {

constexpr std::size_t kMaxRemarks = 50;

std::string_view firstStatement(std::string_view text, std::string_view commentSigns) {
  for (text = withoutByteOrderMark(text); !text.empty();) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    const std::string_view line = trim(text.substr(0, end + 1));
    if (!line.empty() && line != "---" && !contains(commentSigns, line.front())) return line;
    text.remove_prefix(end + 1);
  }
  return {};
}

void addRemark(Strings& remarks, std::string_view where, std::string_view text) {
  if (remarks.size() < kMaxRemarks) {
    remarks.push_back(fmt::format("{}: {}", where, text));
  } else if (remarks.size() == kMaxRemarks) {
    remarks.push_back(fmt::format("{}: there are more, which are not shown", where));
  }
}

}  // namespace

Result<> Source::refuseUtf16() const {
  if (contains(text, '\0')) return errorAt({1, 1}, "this is not UTF-8 text; save the file as UTF-8");
  return {};
}

bool Source::isBlank() const { return firstStatement(text, "#;").empty(); }

bool Source::looksLikeIni() const {
  const std::string_view line = firstStatement(text, "#");
  return line.starts_with('[') || line.starts_with(';') || line.find('=') < line.find(':');
}

void Remarks::warn(std::string_view where, std::string_view text) { addRemark(warnings, where, text); }

void Remarks::note(std::string_view where, std::string_view text) { addRemark(notes, where, text); }

std::string describeUnknown(std::string_view what, std::string_view name, const Strings& known) {
  const std::optional<std::string> meant = closestMatch(name, known);
  return fmt::format("unknown {} {} is left out{}", what, shorten(name, 64),
                     meant ? "; did you mean " + *meant + "?" : "");
}

}  // namespace davit::cloud_config
