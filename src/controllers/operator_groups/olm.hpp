#pragma once

#include "engine/controller.hpp"

/// Telling whether Operator Lifecycle Manager (OLM) runs in the cluster.
namespace davit::operator_groups {

/// What `findLiveOlm` reads.
engine::Read olmRead();

/// The `olm-operator` Deployment, if it has pods or wants some. It counts only in these namespaces, since a tenant who
/// could pose as OLM would stop davit from revoking access.
Result<kube::ObjectPtr> findLiveOlm(const kube::Objects& objects, const Strings& namespaces);

/// The major and minor version in the tag of the Deployment's image. Unset if the image goes by its digest.
std::optional<std::pair<std::int64_t, std::int64_t>> olmVersion(const kube::Object& deployment);

}  // namespace davit::operator_groups
