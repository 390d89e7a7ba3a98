#pragma once

#include "cli/family.hpp"

namespace davit::cli {

Family rosaFamily();

}  // namespace davit::cli
