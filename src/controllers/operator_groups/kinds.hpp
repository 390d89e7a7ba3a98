#pragma once

#include "kube/object.hpp"

namespace davit::operator_groups {

inline constexpr kube::Kind kOperatorGroup{"operators.coreos.com", "v1", "OperatorGroup", "operatorgroups"};
inline constexpr kube::Kind kCsv{"operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions"};
inline constexpr kube::Kind kApiService{"apiregistration.k8s.io", "v1", "APIService", "apiservices", false};

inline constexpr std::string_view kRbacGroup = "rbac.authorization.k8s.io";
inline constexpr kube::Kind kClusterRole{kRbacGroup, "v1", "ClusterRole", "clusterroles", false};
inline constexpr kube::Kind kClusterRoleBinding{kRbacGroup, "v1", "ClusterRoleBinding", "clusterrolebindings", false};
inline constexpr kube::Kind kRoleBinding{kRbacGroup, "v1", "RoleBinding", "rolebindings"};

/// OLM sees only the roles and accounts that have this label.
inline constexpr std::string_view kManagedLabel = "olm.managed";

using ObjectList = std::vector<kube::ObjectPtr>;

}  // namespace davit::operator_groups
