#pragma once

#include "cli/family.hpp"

namespace davit::cli {

Family gcpCcmFamily();

}  // namespace davit::cli
