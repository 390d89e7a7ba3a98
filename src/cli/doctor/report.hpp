#pragma once

#include "cli/doctor/checkup.hpp"
#include "cli/terminal.hpp"

namespace davit::cli::doctor {

/// Each finding under the name of its check.
using Report = std::vector<std::pair<std::string, Finding>>;

std::size_t countOf(const Report& report, Level level);
std::string reportText(const Report& report, const Palette& paint);
Json reportJson(const Report& report);

}  // namespace davit::cli::doctor
