#pragma once

#include "controllers/control_plane/spec.hpp"
#include "engine/controller.hpp"

/// The other Kubernetes objects that a control plane depends on.
namespace davit::control_plane {

inline constexpr std::string_view kStandaloneAnnotation = "davit.dev/standalone";

std::vector<engine::Read> referentReads();

/// A ROSARoleConfig or a ROSANetwork. Where the spec names none, there is nothing to wait for.
struct Referent {
  enum class State { Ready, NotReady, NotFound };

  State state = State::Ready;
  std::string title;  ///< `<Kind> <name>`; empty where the spec names none.
  kube::ObjectPtr object;

  [[nodiscard]] bool isReady() const { return state == State::Ready; }
};

// Each copies into the spec what its referent supplies.
Result<Referent> readRoleConfig(const kube::Objects& objects, const std::string& space, Spec& spec);
Result<Referent> readNetwork(const kube::Objects& objects, const std::string& space, Spec& spec);

/// A control plane's place in Cluster API.
struct Membership {
  std::string clusterName;  ///< What its Secrets are named after: the owning Cluster, or else itself.
  bool awaitsOwner = false;
  bool paused = false;  ///< By its Cluster.
};

Result<Membership> readMembership(const kube::Objects& objects, const kube::Object& object);

}  // namespace davit::control_plane
