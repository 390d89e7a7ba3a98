#pragma once

#include "base/json.hpp"

/// From OCM's words back to a manifest's.
namespace davit::control_plane {

/// The `spec` that asks for a cluster as it is. It reads the body of `POST /clusters` as well.
Json specOfCluster(const Json& cluster);

/// Adds one of the cluster's log forwarders to such a spec.
void addLogForwarder(Json& spec, const Json& forwarder);

/// An entry of `externalAuthProviders`. The ConfigMap and Secrets that it refers to have names that start with
/// `prefix`.
Json specOfProvider(const Json& provider, const std::string& prefix);

}  // namespace davit::control_plane
