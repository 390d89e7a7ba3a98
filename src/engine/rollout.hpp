#pragma once

#include <stop_token>

#include "engine/preview.hpp"
#include "kube/client.hpp"

namespace davit::engine {

struct RolloutOptions {
  const kube::Client* client = nullptr;  ///< Null if there is no cluster.
  Duration timeout{};
  std::stop_token stop;
  // Progress. They may be called from several threads at once.
  std::function<void(const Step&, const Result<Json>&)> onStep;
  std::function<void(const ObjectPlan&)> onWaiting;  ///< After each pass that leaves the object unfinished.
};

/// Whether a command can take the step. It cannot write to a cluster that it does not have, nor change an object that
/// exists only in a file.
bool canTake(const Step& step, const World& world);

/// Whether the step is one that the user saw, now that its unknowns are known.
bool isApproved(const Step& step, const Plan& approved);

/// Carries out approved plans in a freshly staged world, and no step outside them. It observes again and again until
/// each object has settled, failed, or waits for something that will not come. Returns the objects that have not
/// settled, with their last plans.
std::vector<ObjectPlan> rollOut(const std::vector<ObjectPlan>& approved, World& world, const Clock& clock,
                                const RolloutOptions& options);

}  // namespace davit::engine
