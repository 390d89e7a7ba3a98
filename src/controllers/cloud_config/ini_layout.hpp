#pragma once

#include "base/json.hpp"

namespace davit::cloud_config {

// These hold text as it will be written: quoted if need be, and comments with their sign and line break.

struct IniLine {
  std::string key;
  std::string value;
  std::string comments;
};

struct IniBlock {
  std::string header;  ///< Empty for keys that come before any.
  std::vector<IniLine> lines;
  std::string comments;
};

/// As upstream lays INI out: `=` lined up in each section, and a blank line between sections.
std::string layOutIni(const std::vector<IniBlock>& blocks);

}  // namespace davit::cloud_config
