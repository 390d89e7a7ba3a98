#include "cli/families/operator_groups.hpp"
#include "cli/family.hpp"

namespace davit::cli {

std::vector<Family> allFamilies() { return {operatorGroupsFamily()}; }

}  // namespace davit::cli
