#include "access/rules.hpp"

#include <re2/re2.h>

#include "base/text.hpp"
#include "engine/ownership.hpp"

namespace davit::access {

void Rules::requireTags(const StringMap& tags, const std::string& path) const {
  static const RE2 keyForm(R"([\pL\pN\pZ\s_.:/=+\-@]{1,128})");
  static const RE2 valueForm(R"([\pL\pN\pZ\s_.:/=+\-@]{0,256})");
  require(tags.size() < 50, path, fmt::format("has {} tags; AWS allows 50, and davit needs one", tags.size()));
  for (const auto& [key, value] : tags) {
    const std::string field = fmt::format("{}.{}", path, key);
    require(RE2::FullMatch(key, keyForm) && RE2::FullMatch(value, valueForm), field,
            "a key has 1 to 128 and a value up to 256 letters, digits, spaces or any of _ . : / = + - @");
    require(!lowerCase(key).starts_with("aws:") && key != engine::kOwnerMark, field,
            "this key is reserved; choose another");
  }
}

}  // namespace davit::access
