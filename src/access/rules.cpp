#include "access/rules.hpp"

#include <re2/re2.h>

#include "base/text.hpp"
#include "engine/ownership.hpp"

namespace davit::access {
namespace {

/// The length is counted here, since RE2 would repeat the whole Unicode class for each character.
bool isTagText(const std::string& text, std::ptrdiff_t longest) {
  static const RE2 alphabet(R"([\pL\pN\pZ\s_.:/=+\-@]*)");
  const std::ptrdiff_t length = std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  return length <= longest && RE2::FullMatch(text, alphabet);
}

}  // namespace

void Rules::requireTags(const StringMap& tags, const std::string& path) const {
  require(tags.size() < 50, path, fmt::format("has {} tags; AWS allows 50, and davit needs one", tags.size()));
  for (const auto& [key, value] : tags) {
    const std::string field = fmt::format("{}.{}", path, key);
    require(!key.empty() && isTagText(key, 128) && isTagText(value, 256), field,
            "a key has 1 to 128 and a value up to 256 letters, digits, spaces or any of _ . : / = + - @");
    require(!lowerCase(key).starts_with("aws:") && key != engine::kOwnerMark, field,
            "this key is reserved; choose another");
  }
}

}  // namespace davit::access
