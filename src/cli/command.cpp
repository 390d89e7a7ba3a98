#include "cli/command.hpp"

#include <cctype>

#include "base/text.hpp"

namespace davit::cli {

std::string Option::variable() const {
  std::string name = "DAVIT_" + replaceAll(names.substr(names.rfind("--") + 2), "-", "_");
  for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return name;
}

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace davit::cli
