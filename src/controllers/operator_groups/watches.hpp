#pragma once

#include "kube/selector.hpp"
#include "kube/watch_spec.hpp"

/// What the three controllers keep in memory of the kinds that they share.
namespace davit::operator_groups {

kube::WatchSpec groupWatch();
kube::WatchSpec csvWatch();
kube::WatchSpec roleWatch();
/// Nothing but the metadata of a kind.
kube::WatchSpec metadataWatch(const kube::Kind& kind, kube::WatchSpec::Keep keep);

/// Leaves out the copies that OLM puts into each namespace, of the CSV of an operator for all of them.
kube::Selector originalCsvs();

}  // namespace davit::operator_groups
