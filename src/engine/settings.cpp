#include "engine/settings.hpp"

#include "base/text.hpp"

namespace davit::engine {

bool listsNamespace(const Strings& allowed, std::string_view space) {
  return contains(allowed, "*") || contains(allowed, space);
}

}  // namespace davit::engine
