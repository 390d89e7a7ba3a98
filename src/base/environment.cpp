#include "base/environment.hpp"

#include <unistd.h>

namespace davit {

Environment Environment::current() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) continue;
    environment.variables.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return environment;
}

std::string Environment::get(std::string_view name, std::string_view otherwise) const {
  const auto found = variables.find(name);
  return found == variables.end() || found->second.empty() ? std::string(otherwise) : found->second;
}

}  // namespace davit
