#include "controllers/control_plane/upgrade.hpp"

#include "access/rosa_kinds.hpp"
#include "base/semver.hpp"
#include "base/text.hpp"
#include "controllers/control_plane/changes.hpp"
#include "controllers/control_plane/facts.hpp"
#include "controllers/control_plane/ocm_steps.hpp"
#include "controllers/control_plane/status.hpp"
#include "engine/kube_steps.hpp"
#include "ocm/clusters.hpp"

namespace davit::control_plane {
namespace {

bool runsWantedVersion(const Facts& facts) { return facts.cluster.version() == facts.spec.version; }

/// Unset unless the status says that an upgrade is under way.
std::optional<TimePoint> upgradingSince(const Facts& facts) {
  const Json& condition = facts.object->condition(kUpgrading);
  return textAt(condition, "status") == "True" ? parseTime(textAt(condition, "lastTransitionTime")) : std::nullopt;
}

/// The policy to wait for. One that has completed counts until the cluster shows its version.
const ocm::UpgradePolicy* policyInForce(const Facts& facts, const Upgrade& upgrade) {
  const auto found = std::ranges::find_if(upgrade.policies, [&](const ocm::UpgradePolicy& policy) {
    if (policy.isAutomatic && policy.state != "started") return false;
    const bool isAhead = Semver::parse(policy.version) > Semver::parse(facts.cluster.version());
    return isAhead && (policy.isOpen() || policy.state == "completed");
  });
  return found == upgrade.policies.end() ? nullptr : &*found;
}

/// Why no upgrade to the wanted version can be scheduled, gates aside. Empty if one can.
std::string upgradeObstacle(const Facts& facts, const Upgrade& upgrade) {
  const std::string& wanted = facts.spec.version;
  const std::string running = facts.cluster.version();
  if (Semver::parse(wanted) < Semver::parse(running)) {
    return fmt::format("the cluster runs {0} and cannot go back to {1}; set spec.version to {0}", running, wanted);
  }
  for (const ocm::UpgradePolicy& policy : upgrade.policies) {
    if (policy.isAutomatic)
      return "the cluster has a recurring upgrade policy; delete that in OCM, or leave spec.version";
    if (policy.state != "failed" || policy.version != wanted) continue;
    return fmt::format("the upgrade to {} failed ({}); to try again, delete upgrade policy {} in OCM", wanted,
                       policy.description, policy.id);
  }
  const Strings offered = stringsAt(facts.cluster.json, "version.available_upgrades");
  if (upgrade.awaitsChannel || contains(offered, wanted)) return {};
  return fmt::format("OCM offers no upgrade from {} to {}; {}", running, wanted,
                     offered.empty() ? "its channel has none at all" : "it offers " + join(offered, ", "));
}

std::string describeGate(const Json& gate) {
  Strings parts{textAt(gate, "description"), textAt(gate, "warning_message"), textAt(gate, "documentation_url")};
  std::erase(parts, "");
  return fmt::format("{} ({})", textAt(gate, "id"), join(parts, " "));
}

/// Empty if there are no gates, or the spec lets davit agree to them.
std::string gateObstacle(const Facts& facts, const JsonArray& gates) {
  const std::string& wanted = facts.spec.version;
  const std::string usedFor = facts.object->annotation(kAcknowledgedAnnotation).value_or(wanted);
  const bool once = facts.spec.versionGate == "Acknowledge";
  if (gates.empty() || facts.spec.versionGate == "AlwaysAcknowledge" || (once && usedFor == wanted)) return {};
  Strings described;
  for (const Json& gate : gates) described.push_back(describeGate(gate));
  const std::string cure = once ? fmt::format("Acknowledge was used for {}, so set the annotation {} to {}", usedFor,
                                              kAcknowledgedAnnotation, wanted)
                                : "set spec.versionGate to Acknowledge";
  return fmt::format("the upgrade to {} needs your agreement to {}; {}", wanted, join(described, ", "), cure);
}

/// Null removes the record.
std::optional<engine::Step> acknowledgementStep(const Facts& facts, const Json& version) {
  if (!facts.object->isStored()) return std::nullopt;
  if (version.is_null() && !facts.object->annotation(kAcknowledgedAnnotation)) return std::nullopt;
  Json patch;
  slot(patch, "metadata.annotations") = JsonObject{{kAcknowledgedAnnotation, version}};
  std::optional<engine::Step> step = engine::patchObject(access::kRosaControlPlane, *facts.object, patch);
  if (step) step->name += "/acknowledgement";  // Other steps may patch the object too.
  return step;
}

engine::Step agreementStep(const Facts& facts, const Json& gate) {
  Json body;
  slot(body, "version_gate.id") = at(gate, "id");
  return {.action = engine::Action::Create,
          .type = kGateStep,
          .name = facts.spec.rosaClusterName + "/" + textAt(gate, "id"),
          .after = project(gate, {"description", "warning_message", "documentation_url"}),
          .address = withBody(ocmAddress(ocm::clusterPath(facts.cluster.id()) + "/gate_agreements"), body)};
}

void planScheduling(const Facts& facts, const Upgrade& upgrade, TimePoint now, engine::Plan& plan) {
  const std::string& wanted = facts.spec.version;
  const ocm::UpgradeTarget target{facts.cluster.id()};
  engine::Step step{.action = engine::Action::Create,
                    .type = kUpgradeStep,
                    .name = facts.spec.rosaClusterName,
                    .after = JsonObject{{"from", facts.cluster.version()}, {"version", wanted}},
                    .awaits = upgrade.awaitsChannel ? "the channel has changed" : "",
                    .warning = "this cannot be undone: an upgrade has no way back",
                    .address = withBody(ocmAddress(target.path()), ocm::upgradeRequest(target, wanted, now))};
  // Recorded before it is used, so that it can never serve twice.
  Strings recorded;
  if (facts.spec.versionGate == "Acknowledge") recorded = {plan.add(acknowledgementStep(facts, Json(wanted)))};
  std::erase(recorded, "");
  step.needs = recorded;
  for (const Json& gate : upgrade.gates) {
    engine::Step agreement = agreementStep(facts, gate);
    agreement.needs = recorded;
    step.needs.push_back(plan.add(std::move(agreement)));
  }
  plan.add(std::move(step));
}

engine::Condition awaitUpgrade(const Facts& facts, const ocm::UpgradePolicy& policy, TimePoint now,
                               engine::Plan& plan) {
  plan.waitingFor = "the control plane's upgrade to " + policy.version;
  recheckAt(plan, now + engine::pollInterval(upgradingSince(facts).value_or(now), now), now);
  std::string message = "upgrading to version " + policy.version;
  if (policy.version != facts.spec.version) {
    message += fmt::format(", although spec.version is {}; davit cancels no upgrade", facts.spec.version);
    plan.notes.push_back(message);
  }
  return {kUpgrading, true, policy.state, message};
}

engine::Condition refuseUpgrade(const std::string& obstacle, engine::Plan& plan) {
  plan.conflicts.push_back(obstacle);
  return {kUpgrading, false, "failed", obstacle, "Error"};
}

}  // namespace

Result<Upgrade> readUpgrade(const ocm::Reader& ocm, const Facts& facts, TimePoint now) {
  if (runsWantedVersion(facts) && !upgradingSince(facts)) return Upgrade();
  const ocm::UpgradeTarget target{facts.cluster.id()};
  Upgrade upgrade{.policies = TRY(ocm::listUpgradePolicies(ocm, target)), .awaitsChannel = changesChannel(facts)};
  if (runsWantedVersion(facts) || upgrade.awaitsChannel || policyInForce(facts, upgrade) != nullptr ||
      !upgradeObstacle(facts, upgrade).empty()) {
    return upgrade;
  }
  if (upgradingSince(facts)) {
    // The upgrade may have ended, and its policy gone, since the cluster was read.
    const Cluster latest{TRY(ocm.get(ocm::clusterPath(facts.cluster.id())))};
    if (latest.version() != facts.cluster.version()) {
      return Upgrade{.policies = {{.version = latest.version(), .state = "completed"}}};
    }
  }
  upgrade.gates = TRY(ocm.missingGates(target.path(), ocm::upgradeRequest(target, facts.spec.version, now))
                          .during("checking the upgrade to " + facts.spec.version));
  return upgrade;
}

engine::Condition planUpgrade(const Facts& facts, TimePoint now, engine::Plan& plan) {
  if (facts.spec.versionGate != "Acknowledge") plan.add(acknowledgementStep(facts, nullptr));
  if (!facts.upgrade) return refuseUpgrade(facts.upgrade.error().message, plan);
  const Upgrade& upgrade = *facts.upgrade;
  if (const ocm::UpgradePolicy* policy = policyInForce(facts, upgrade)) return awaitUpgrade(facts, *policy, now, plan);
  if (runsWantedVersion(facts)) return {kUpgrading, false, "upgraded", "", "Info"};
  for (const std::string& obstacle : {upgradeObstacle(facts, upgrade), gateObstacle(facts, upgrade.gates)}) {
    if (!obstacle.empty()) return refuseUpgrade(obstacle, plan);
  }
  planScheduling(facts, upgrade, now, plan);
  return awaitUpgrade(facts, {.version = facts.spec.version, .state = "pending"}, now, plan);
}

}  // namespace davit::control_plane
