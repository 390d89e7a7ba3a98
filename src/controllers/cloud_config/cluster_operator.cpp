#include "controllers/cloud_config/cluster_operator.hpp"

#include "controllers/cloud_config/kinds.hpp"
#include "engine/kube_steps.hpp"
#include "engine/status.hpp"

namespace davit::cloud_config {
namespace {

constexpr const char* kAvailable = "CloudConfigControllerAvailable";
constexpr const char* kDegraded = "CloudConfigControllerDegraded";

Json relatedObject(std::string_view group, std::string_view resource, std::string_view name) {
  return JsonObject{{"group", group}, {"resource", resource}, {"name", name}};
}

engine::Status operatorStatus(const OperatorFacts& facts, const kube::Object& present, const std::string& failure) {
  const bool isHealthy = failure.empty();
  const std::string reason = isHealthy ? "AsExpected" : "SyncingFailed";
  const std::string message = isHealthy ? "The cloud config is in sync" : failure;
  engine::Status status{
      .conditions = {{kAvailable, isHealthy, reason, message}, {kDegraded, !isHealthy, reason, message}}};
  if (facts.isReleaseConfigured || arrayAt(present.json(), "status.versions").empty()) {
    status.fields["versions"].emplace_array().push_back(JsonObject{{"name", "operator"}, {"version", facts.release}});
  }
  status.fields["relatedObjects"] = JsonArray{relatedObject("", "namespaces", kUpstreamNamespace),
                                              relatedObject(kConfigGroup, kClusterOperator.plural, present.name()),
                                              relatedObject("", "namespaces", facts.targetNamespace)};
  return status;
}

}  // namespace

void planReport(engine::Plan& plan, const OperatorFacts& facts, const std::string& failure, TimePoint now) {
  Json fresh = kube::skeleton(kClusterOperator, clusterOperatorKey());
  slot(fresh, "spec").emplace_object();
  plan.add(engine::ensureObject(kClusterOperator, facts.live, fresh));

  const kube::ObjectPtr present = facts.live ? facts.live : kube::makeObject(std::move(fresh));
  const JsonObject next = engine::nextStatus(*present, operatorStatus(facts, *present, failure),
                                             {.conditionStyle = engine::ConditionStyle::Plain}, 0, Json(), now);
  const JsonObject changes = mergePatchBetween(objectAt(present->json(), "status"), next);
  if (changes.empty()) return;
  std::optional<engine::Step> report = engine::patchObject(kClusterOperator, *present, JsonObject{{"status", changes}},
                                                           {.onlyIfUnchanged = true, .subresource = "status"});
  if (!report) return;
  for (const engine::Step& earlier : plan.steps) report->needs.push_back(earlier.id());
  plan.add(std::move(report));
}

engine::Health healthOf(const kube::ObjectPtr& clusterOperator) {
  using State = engine::Health::State;
  const Json available = clusterOperator ? clusterOperator->condition(kAvailable) : Json();
  if (textAt(available, "status") == "True") return {State::Ready};
  if (textAt(available, "status") == "False") return {State::Failing, textAt(available, "message")};
  return {State::Waiting, "no operator has reported on the cloud config yet"};
}

}  // namespace davit::cloud_config
