#pragma once

#include "base/json.hpp"

namespace davit::cli {

/// Keeps manifests in a private file that `kubectl apply -f` restores. An earlier backup at the path is added to, so
/// that a second run loses nothing of the first; any other file there is refused.
Result<> addToBackup(const std::string& path, const std::vector<Json>& manifests);

}  // namespace davit::cli
