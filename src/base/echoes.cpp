#include "base/echoes.hpp"

#include "base/text.hpp"

namespace davit {
namespace {

constexpr std::size_t kShortestHiddenEcho = 6;

}  // namespace

std::string withoutEchoes(std::string text, const Strings& secrets) {
  Strings spellings;
  for (const std::string& secret : secrets) {
    if (secret.size() < kShortestHiddenEcho || secret.size() > text.size()) continue;
    const std::string quoted = toJson(Json(secret));
    spellings.insert(spellings.end(), {secret, quoted.substr(1, quoted.size() - 2)});
  }
  // Longest first, or hiding a secret that is part of another would leave the rest of that one.
  std::ranges::sort(spellings, std::greater(), &std::string::size);
  for (const std::string& spelling : spellings) text = replaceAll(text, spelling, "(sensitive)");
  return text;
}

}  // namespace davit
