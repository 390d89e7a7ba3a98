#include "access/options.hpp"

namespace davit::access {

bool Options::lendsTo(const engine::Settings& settings, std::string_view space) const {
  if (settings.mode != engine::Mode::Operator) return true;
  return lendCredentialsTo.empty() ? space == settings.ownNamespace : engine::listsNamespace(lendCredentialsTo, space);
}

}  // namespace davit::access
