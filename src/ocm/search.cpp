#include "ocm/search.hpp"

#include <cassert>

#include "base/text.hpp"

namespace davit::ocm {

Result<std::string> search(std::string_view condition, const Strings& values) {
  const Strings pieces = split(condition, '?');
  assert(pieces.size() == values.size() + 1);
  std::string text = pieces.front();
  for (std::size_t i = 0; i < values.size(); ++i) {
    // OCM documents no way to escape these.
    if (values[i].find_first_of("'\\") != std::string::npos || printable(values[i]) != values[i]) {
      return invalid("OCM cannot be searched for \"{}\": it holds a quote, a backslash or a control character",
                     printable(values[i]));
    }
    text += fmt::format("'{}'{}", values[i], pieces[i + 1]);
  }
  return text;
}

}  // namespace davit::ocm
