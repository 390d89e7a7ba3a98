#pragma once

#include "controllers/cloud_config/cluster_operator.hpp"
#include "controllers/cloud_config/content.hpp"
#include "engine/lease_watch.hpp"

namespace davit::cloud_config {

/// The writes to the outputs, with the conversion's remarks as notes.
Result<engine::Plan> planOutputs(const SyncFacts& facts);

/// Holds every step back, and says why, while upstream's controller may be at work.
void yieldTo(const engine::LeaseHolder& holder, engine::Plan& plan);

std::string describeHolder(const engine::LeaseHolder& holder);

}  // namespace davit::cloud_config
