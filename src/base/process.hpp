#pragma once

#include "base/environment.hpp"
#include "base/time.hpp"

namespace davit {

struct Invocation {
  Strings arguments;  ///< The first is looked up on PATH.
  Environment environment;
  bool passStandardInput = false;
  Duration timeout = 1min;
};

/// Runs a credential helper and returns what it printed. Its standard error passes through. Fails if it exits with
/// anything but 0, prints more than 1 MiB or outlasts the timeout.
Result<std::string> runProgram(const Invocation& invocation);

}  // namespace davit
