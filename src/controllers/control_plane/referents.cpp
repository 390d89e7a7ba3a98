#include "controllers/control_plane/referents.hpp"

#include "access/rosa_kinds.hpp"
#include "base/text.hpp"

namespace davit::control_plane {
namespace {

// Cluster API before 1.11 serves only the second.
constexpr kube::Kind kCapiCluster{"cluster.x-k8s.io", "v1beta2", "Cluster", "clusters"};
constexpr kube::Kind kOlderCapiCluster{"cluster.x-k8s.io", "v1beta1", "Cluster", "clusters"};

Result<Referent> readReferent(const kube::Objects& objects, const kube::Kind& kind, const kube::Key& key,
                              std::string_view readyCondition) {
  Referent referent{Referent::State::NotFound, fmt::format("{} {}", kind.name, key.name)};
  if (!key.name.empty()) referent.object = TRY(objects.get(kind, key));
  if (referent.object) {
    const bool ready = textAt(referent.object->condition(readyCondition), "status") == "True";
    referent.state = ready && !referent.object->isDeleting() ? Referent::State::Ready : Referent::State::NotReady;
  }
  return referent;
}

/// Null where Cluster API is not installed.
Result<const kube::Kind*> servedClusterKind(const kube::Objects& objects) {
  for (const kube::Kind* kind : {&kCapiCluster, &kOlderCapiCluster}) {
    if (TRY(objects.serves(*kind))) return kind;
  }
  return static_cast<const kube::Kind*>(nullptr);
}

std::string owningClusterOf(const kube::Object& object) {
  for (const Json& owner : arrayAt(object.json(), "metadata.ownerReferences")) {
    if (textAt(owner, "kind") == "Cluster" && textAt(owner, "apiVersion").starts_with("cluster.x-k8s.io/")) {
      return textAt(owner, "name");
    }
  }
  return {};
}

}  // namespace

std::vector<engine::Read> referentReads() {
  return {{{access::kRosaRoleConfig}},
          {{access::kRosaNetwork}},
          {{.kind = kCapiCluster, .fields = {"spec.paused"}}},
          {{.kind = kOlderCapiCluster, .fields = {"spec.paused"}}}};
}

Result<Referent> readRoleConfig(const kube::Objects& objects, const std::string& space, Spec& spec) {
  if (!spec.rosaRoleConfigRef) return Referent();
  Referent referent = TRY(
      readReferent(objects, access::kRosaRoleConfig, {space, spec.rosaRoleConfigRef->name}, access::kRoleConfigReady));
  if (!referent.object) return referent;
  const Json& config = referent.object->json();
  spec.roles = {.installerRoleARN = textAt(config, "status.accountRolesRef.installerRoleARN"),
                .supportRoleARN = textAt(config, "status.accountRolesRef.supportRoleARN"),
                .workerRoleARN = textAt(config, "status.accountRolesRef.workerRoleARN"),
                .rolesRef = stringMapAt(config, "status.operatorRolesRef"),
                .oidcID = textAt(config, "status.oidcID"),
                .trustPolicyExternalID = textAt(config, "spec.accountRoleConfig.trustPolicyExternalID")};
  if (std::ranges::any_of(spec.roles.required(), [](const auto& field) { return field.second.empty(); })) {
    referent.state = Referent::State::NotReady;
  }
  return referent;
}

Result<Referent> readNetwork(const kube::Objects& objects, const std::string& space, Spec& spec) {
  if (!spec.rosaNetworkRef) return Referent();
  Referent referent =
      TRY(readReferent(objects, access::kRosaNetwork, {space, spec.rosaNetworkRef->name}, "ROSANetworkReady"));
  if (!referent.isReady()) return referent;
  Placement& placement = spec.placement;
  for (const Json& zone : arrayAt(referent.object->json(), "status.subnets")) {
    if (!spec.isPrivate()) placement.subnets.push_back(textAt(zone, "publicSubnet"));
    placement.subnets.push_back(textAt(zone, "privateSubnet"));
    placement.availabilityZones.push_back(textAt(zone, "availabilityZone"));
  }
  std::erase(placement.subnets, "");
  if (placement.subnets.empty()) referent.state = Referent::State::NotReady;
  return referent;
}

Result<Membership> readMembership(const kube::Objects& objects, const kube::Object& object) {
  const std::string owner = owningClusterOf(object);
  if (owner.empty()) {
    // Nothing will ever own an object that is only in a file, and one that is being deleted cannot wait.
    const bool standalone = !object.isStored() || object.isDeleting() ||
                            lowerCase(object.annotation(kStandaloneAnnotation).value_or("")) == "true";
    return Membership{object.name(), !standalone && TRY(servedClusterKind(objects)) != nullptr};
  }
  const kube::Kind* kind = TRY(servedClusterKind(objects));
  const kube::ObjectPtr cluster = kind == nullptr ? nullptr : TRY(objects.get(*kind, {object.space(), owner}));
  return Membership{.clusterName = owner, .paused = cluster && flagAt(cluster->json(), "spec.paused")};
}

}  // namespace davit::control_plane
