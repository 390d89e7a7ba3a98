#pragma once

#include "base/json.hpp"

namespace davit {

/// Someone else's words, which may quote what we sent, with "(sensitive)" for each of these secrets: as it is, or as
/// JSON escapes it. One of fewer than 6 bytes stays, since it would be found in ordinary words.
std::string withoutEchoes(std::string text, const Strings& secrets);

}  // namespace davit
