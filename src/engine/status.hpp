#pragma once

#include "engine/controller.hpp"

namespace davit::engine {

/// `upper` over `lower`.
Status overlay(Status lower, const Status& upper);

/// The object's `status` with the report worked in. It equals the present one if the report says nothing new.
/// `generation` is the one that was observed. Whatever `schema` does not declare is left out, unless it is null.
JsonObject nextStatus(const kube::Object& object, const Status& report, const Description& description,
                      std::int64_t generation, const Json& schema, TimePoint now);

/// How to read CRDs for `statusSchema`.
kube::WatchSpec definitionWatch();
/// The schema of `status` as the cluster serves it, or a null value if the kind is no custom resource.
Result<std::shared_ptr<const Json>> statusSchema(const kube::Objects& objects, const kube::Kind& kind);

}  // namespace davit::engine
