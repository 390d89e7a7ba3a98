#pragma once

#include "base/json.hpp"

namespace davit::control_plane {

struct Facts;

/// Where the spec and the cluster differ in what OCM reads only at creation. Each is a cause with its cure, or empty.
struct Unchangeable {
  std::string cluster;
  std::string defaultPool;  ///< Its pools may have moved on for good reason.
};

/// `request` is the body that would create the cluster today.
Unchangeable findUnchangeable(const Facts& facts, const Json& request);

}  // namespace davit::control_plane
