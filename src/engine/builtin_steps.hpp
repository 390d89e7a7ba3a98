#pragma once

#include "engine/plan.hpp"
#include "kube/client.hpp"

/// Performs the steps that kube_steps.hpp describes.
namespace davit::engine {

/// Told of each object that the server stores on the way; one step can take two writes.
using OnStored = std::function<void(const kube::Kind&, const Json& object)>;

/// Returns the object as stored, or null after a delete.
Result<Json> performKubeStep(const kube::Client& client, const Step& step, const OnStored& onStored = {});
Result<Json> performFileStep(const Step& step);

kube::Key targetOf(const Step& kubeStep);
/// Whether the step describes a whole object of ours, as opposed to a patch, a delete or a write elsewhere.
bool yieldsObject(const Step& step);
/// What the object would be after a Kubernetes step, without asking a server. Secrets stay marked. Null after a delete.
Json predictObject(const Step& step, const kube::ObjectPtr& live);

}  // namespace davit::engine
