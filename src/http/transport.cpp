#include "http/transport.hpp"

#include "base/text.hpp"

namespace davit::http {

std::string Response::header(std::string_view name) const {
  std::string value;
  for (const std::string_view line : split(head, '\n')) {
    const std::size_t colon = line.find(':');
    if (colon == name.size() && lowerCase(line.substr(0, colon)) == name) value = trim(line.substr(colon + 1));
  }
  return value;
}

}  // namespace davit::http
