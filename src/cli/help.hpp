#pragma once

#include "cli/command.hpp"

namespace davit::cli {

/// `path` is how the command is typed: "davit init rosa".
std::string helpText(const Command& command, const std::string& path);

}  // namespace davit::cli
