#pragma once

#include "base/decode.hpp"
#include "kube/object.hpp"

namespace davit::control_plane {

/// The rules that a schema cannot state and, until the cluster exists, those that OCM would enforce at its creation.
Problems validateControlPlane(const kube::Object& object);

}  // namespace davit::control_plane
