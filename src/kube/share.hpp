#pragma once

#include "kube/object.hpp"

/// Operators split a fleet by a label. Each keeps one share, named by its `--watch-filter`; with none, it keeps all.
namespace davit::kube {

inline constexpr std::string_view kShareLabel = "cluster.x-k8s.io/watch-filter";
/// On what an object leaves to be swept: the share that the object was in.
inline constexpr std::string_view kShareMark = "davit.dev/share";

bool isInShare(const Object& object, std::string_view share);

/// The value of kShareMark for what this object makes; null for none.
Json shareMarkOf(const Object& owner);
/// One with no mark is anybody's.
bool maySweep(const Object& leftover, std::string_view share);

}  // namespace davit::kube
