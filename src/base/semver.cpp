#include "base/semver.hpp"

#include <tuple>

#include "base/text.hpp"

namespace davit {
namespace {

bool isAllDigits(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

bool isVersionPart(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '-'; });
}

bool isUnpaddedPart(std::string_view text) {
  return isVersionPart(text) && !(isAllDigits(text) && text.size() > 1 && text.front() == '0');
}

/// Cuts off what follows the mark. Unset if that is not a sound list of parts.
std::optional<std::vector<std::string>> cutSuffix(std::string_view& text, char mark,
                                                  bool (*isSound)(std::string_view)) {
  const std::size_t position = text.find(mark);
  if (position == std::string_view::npos) return std::vector<std::string>();
  std::vector<std::string> parts = split(text.substr(position + 1), '.');
  text = text.substr(0, position);
  if (parts.empty() || !std::ranges::all_of(parts, isSound)) return std::nullopt;
  return parts;
}

/// Numbers come before words, and go by their value.
std::strong_ordering comparePrereleaseParts(std::string_view left, std::string_view right) {
  const auto rank = [](std::string_view part) {
    return std::tuple(!isAllDigits(part), isAllDigits(part) ? part.size() : 0, part);
  };
  return rank(left) <=> rank(right);
}

}  // namespace

std::optional<Semver> Semver::parse(std::string_view text) {
  if (!cutSuffix(text, '+', isVersionPart)) return std::nullopt;
  std::optional<std::vector<std::string>> prerelease = cutSuffix(text, '-', isUnpaddedPart);
  const std::vector<std::string> numbers = split(text, '.');
  const auto isNumber = [](std::string_view part) { return isUnpaddedPart(part) && parseInteger(part); };
  if (!prerelease || numbers.size() != 3 || !std::ranges::all_of(numbers, isNumber)) return std::nullopt;
  return Semver{*parseInteger(numbers[0]), *parseInteger(numbers[1]), *parseInteger(numbers[2]),
                std::move(*prerelease)};
}

std::strong_ordering Semver::operator<=>(const Semver& other) const {
  const auto release = [](const Semver& v) { return std::tuple(v.major, v.minor, v.patch, v.prerelease.empty()); };
  if (release(*this) != release(other)) return release(*this) <=> release(other);
  return std::lexicographical_compare_three_way(prerelease.begin(), prerelease.end(), other.prerelease.begin(),
                                                other.prerelease.end(), comparePrereleaseParts);
}

}  // namespace davit
