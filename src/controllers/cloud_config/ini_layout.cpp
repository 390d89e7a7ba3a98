#include "controllers/cloud_config/ini_layout.hpp"

namespace davit::cloud_config {
namespace {

/// Far beyond any real key. Lining up with a huge one would square the size of the text.
constexpr std::size_t kWidestAlignedKey = 100;

}  // namespace

std::string layOutIni(const std::vector<IniBlock>& blocks) {
  std::string text;
  for (const IniBlock& block : blocks) {
    if (!text.empty()) text += '\n';
    text += block.comments;
    if (!block.header.empty()) text += block.header + '\n';
    std::size_t width = 0;
    for (const IniLine& line : block.lines) width = std::max(width, std::min(line.key.size(), kWidestAlignedKey));
    for (const IniLine& line : block.lines)
      text += fmt::format("{}{:<{}} = {}\n", line.comments, line.key, width, line.value);
  }
  return text;
}

}  // namespace davit::cloud_config
