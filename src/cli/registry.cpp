#include "cli/family.hpp"

namespace davit::cli {

std::vector<Family> allFamilies() { return {}; }

}  // namespace davit::cli
