#include "engine/lease_watch.hpp"

namespace davit::engine {

kube::WatchSpec LeaseWatch::watchSpec() {
  return {.kind = kube::kLease, .keep = kube::WatchSpec::Keep::Read, .perNamespace = true};
}

Result<std::optional<LeaseHolder>> LeaseWatch::holder(const kube::Objects& objects) const {
  const kube::ObjectPtr lease = TRY(objects.get(kube::kLease, lease_));
  const Json record = lease ? at(lease->json(), "spec") : Json();
  const std::lock_guard lock(mutex_);
  const Instant now = clock_.monotonic();
  if (record != sighting_.record) isRenewing_ = !sighting_.record.is_null();
  sighting_ = sighting_.seeing(record, now);
  if (sighting_.isFree(now)) return std::optional<LeaseHolder>();
  const Instant lapse = sighting_.since + numberAt(record, "leaseDurationSeconds") * 1s;
  return std::optional(
      LeaseHolder{textAt(record, "holderIdentity"), isRenewing_, std::chrono::ceil<Duration>(lapse - now)});
}

}  // namespace davit::engine
