#pragma once

#include "cli/command.hpp"

namespace davit::cli {

/// Parses the arguments that follow the program's name, and runs the command that they select or prints its help.
Result<int> dispatch(const Command& root, Strings arguments);

}  // namespace davit::cli
