#pragma once

#include "cli/family.hpp"

namespace davit::cli {

/// The flag that the family and `convert` share.
Option cloudConfigReleaseOption(std::string& release);

Family cloudConfigFamily();

}  // namespace davit::cli
