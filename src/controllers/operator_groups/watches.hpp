#pragma once

#include "kube/watch_spec.hpp"

/// What the three controllers keep in memory of the kinds that they share.
namespace davit::operator_groups {

kube::WatchSpec groupWatch();
kube::WatchSpec csvWatch();
kube::WatchSpec roleWatch();
/// Nothing but the metadata of a kind.
kube::WatchSpec metadataWatch(const kube::Kind& kind, kube::WatchSpec::Keep keep);

}  // namespace davit::operator_groups
