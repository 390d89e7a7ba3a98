#include "controllers/control_plane/changes.hpp"

#include "base/text.hpp"
#include "controllers/control_plane/difference.hpp"
#include "controllers/control_plane/facts.hpp"
#include "controllers/control_plane/fixed_fields.hpp"
#include "controllers/control_plane/ocm_steps.hpp"
#include "controllers/control_plane/status.hpp"
#include "ocm/clusters.hpp"

namespace davit::control_plane {
namespace {

/// Empty unless the spec asks for a move to a channel that the running version is not in.
std::string channelProblem(const Facts& facts) {
  const std::string& wanted = facts.spec.channel;
  const Strings offered = stringsAt(facts.cluster.json, "version.available_channels");
  const bool stays = wanted.empty() || wanted == textAt(facts.cluster.json, "channel");
  if (stays || offered.empty() || contains(offered, wanted)) return {};
  return fmt::format("OCM does not offer channel {} to this cluster; set spec.channel to one of {}", wanted,
                     join(offered, ", "));
}

void compareAutoNode(const AutoNode& autoNode, const Json& live, Difference& difference) {
  Json wanted;
  slot(wanted, "auto_node.mode") = autoNode.mode == "Enabled" ? "enabled" : "disabled";
  slot(wanted, "aws.auto_node.role_arn") = autoNode.roleARN;
  if (autoNode.mode == "Enabled" || textAt(live, "auto_node.mode") == "enabled") {
    difference.compare(live, wanted, "auto_node.mode");
  }
  if (!autoNode.roleARN.empty()) difference.compare(live, wanted, "aws.auto_node.role_arn");
}

std::optional<engine::Step> settingsStep(const Facts& facts, const Json& wanted) {
  const Json& live = facts.cluster.json;
  Difference difference;
  if (facts.cluster.exists()) {
    for (const char* path :
         {"aws.audit_log.role_arn", "registry_config.additional_trusted_ca",
          "registry_config.allowed_registries_for_import", "registry_config.registry_sources.allowed_registries",
          "registry_config.registry_sources.blocked_registries",
          "registry_config.registry_sources.insecure_registries"}) {
      difference.compare(live, wanted, path);
    }
  }
  if (changesChannel(facts)) {
    difference.compare(live, wanted, facts.spec.channel.empty() ? "version.channel_group" : "channel");
  }
  if (facts.spec.autoNode) compareAutoNode(*facts.spec.autoNode, live, difference);
  if (difference.empty()) return std::nullopt;
  const bool rollsNodes = !at(difference.after, "registry_config").is_null();
  return engine::Step{.type = kSettingsStep,
                      .name = facts.spec.rosaClusterName,
                      .before = std::move(difference.before),
                      .after = std::move(difference.after),
                      .warning = rollsNodes ? "a change of registries replaces the nodes of every pool" : "",
                      .address = ocmAddress(ocm::clusterPath(facts.cluster.id()))};
}

template <class Range>
Json forwarderTo(const Range& forwarders, std::string_view destination) {
  const auto found =
      std::ranges::find_if(forwarders, [&](const Json& forwarder) { return !isBlank(at(forwarder, destination)); });
  return found == forwarders.end() ? Json() : *found;
}

std::optional<engine::Step> forwarderStep(const Facts& facts, const std::string& destination, const Json& live,
                                          const Json& wanted) {
  const std::string collection = forwardersPath(facts.cluster.id());
  const Json shown = project(live, {"applications", "groups.id", "cloudwatch.log_distribution_role_arn",
                                    "cloudwatch.log_group_name", "s3.bucket_name", "s3.bucket_prefix"});
  if (agree(shown, wanted)) return std::nullopt;
  engine::Step step{.type = kForwarderStep,
                    .name = facts.spec.rosaClusterName + "/" + destination,
                    .address = ocmAddress(live.is_null() ? collection : ocm::itemPath(collection, textAt(live, "id")))};
  if (live.is_null() || wanted.is_null()) {
    step.action = live.is_null() ? engine::Action::Create : engine::Action::Delete;
    step.before = shown;
    step.after = wanted;
    return step;
  }
  Difference difference;
  // A destination goes whole, since OCM demands its fields together.
  for (const std::string& path : Strings{"applications", "groups", destination, "s3.bucket_prefix"}) {
    difference.compare(shown, wanted, path);
  }
  step.before = std::move(difference.before);
  step.after = std::move(difference.after);
  return step;
}

void planForwarders(const Facts& facts, const std::vector<Json>& live, const Json& request, engine::Plan& plan) {
  const JsonArray& wanted = arrayAt(request, "control_plane.log_forwarders.items");
  for (const char* destination : {"cloudwatch", "s3"}) {
    plan.add(forwarderStep(facts, destination, forwarderTo(live, destination), forwarderTo(wanted, destination)));
  }
}

engine::Condition judgeSpec(const Facts& facts, const Json& request, engine::Plan& plan) {
  const Unchangeable found = findUnchangeable(facts, request);
  engine::Condition verdict{kSpecApplied, true};
  const auto turnDown = [&](const char* reason, const std::string& message) {
    if (message.empty()) return;
    plan.conflicts.push_back(message);
    verdict = {kSpecApplied, false, reason, message, "Error"};
  };
  if (!found.defaultPool.empty()) {
    plan.notes.push_back(found.defaultPool);
    verdict = {kSpecApplied, false, "DefaultPoolDiffers", found.defaultPool, "Warning"};
  }
  if (facts.forwarders && !*facts.forwarders) turnDown("ReconciliationFailed", facts.forwarders->error().message);
  turnDown("ChannelUnavailable", channelProblem(facts));
  turnDown("FieldCannotChange", found.cluster);
  return verdict;
}

}  // namespace

std::string forwardersPath(const std::string& clusterId) {
  return ocm::clusterPath(clusterId) + "/control_plane/log_forwarders";
}

bool changesChannel(const Facts& facts) {
  const Spec& spec = facts.spec;
  const Json& live = facts.cluster.json;
  if (!facts.cluster.isReady()) return false;
  if (!spec.channel.empty()) return spec.channel != textAt(live, "channel") && channelProblem(facts).empty();
  return !spec.channelGroup.empty() && spec.channelGroup != textAt(live, "version.channel_group");
}

engine::Condition planChanges(const Facts& facts, engine::Plan& plan) {
  const Json request = createRequest(facts.spec, {}, facts.owner.id);
  plan.add(settingsStep(facts, request));
  if (facts.forwarders && *facts.forwarders) planForwarders(facts, **facts.forwarders, request, plan);
  return facts.cluster.isReady() ? judgeSpec(facts, request, plan) : engine::Condition{kSpecApplied, true};
}

}  // namespace davit::control_plane
