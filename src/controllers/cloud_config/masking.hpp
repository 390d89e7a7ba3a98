#pragma once

#include <optional>

#include "controllers/cloud_config/platforms.hpp"

namespace davit::cloud_config {

/// A config as a plan may show it. Each side is unset if it does not parse, and then none of it may be shown.
struct MaskedChange {
  std::optional<std::string> before;
  std::optional<std::string> after;
  bool hidesAnything = true;  ///< In `after`.
};

/// Replaces credentials and comments. Texts that differ still differ afterwards, but nothing derived from a hidden
/// value, not even a hash or its length, is shown.
MaskedChange maskChange(const Platform& platform, std::string_view before, std::string_view after);

/// Whether the text is PEM certificates and nothing else, and so is safe to show.
bool isCertificateBundle(std::string_view text);

}  // namespace davit::cloud_config
