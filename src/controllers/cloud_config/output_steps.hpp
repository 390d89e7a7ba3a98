#pragma once

#include "controllers/cloud_config/content.hpp"
#include "engine/plan.hpp"

namespace davit::cloud_config {

/// The write that makes the output hold this content and no more, with credentials masked on both of its sides.
/// Nothing if it already does. Fails if it is immutable.
Result<std::optional<engine::Step>> ensureOutput(const Output& output, const Content& content,
                                                 const Platform& platform);

}  // namespace davit::cloud_config
