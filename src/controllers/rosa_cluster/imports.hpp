#pragma once

#include "access/cluster_api.hpp"
#include "ocm/node_pools.hpp"

/// Giving a ROSAMachinePool and a MachinePool to each node pool that has none, such as those a cluster is born with.
namespace davit::rosa_cluster {

struct Family {
  kube::ObjectPtr rosaCluster;
  access::Membership membership;
  kube::ObjectPtr controlPlane;
};

/// The ready pools that davit did not make and that no ROSAMachinePool names.
Result<ocm::NodePools> findUnkept(const kube::Objects& objects, const Family& family, ocm::NodePools pools);

/// Adds the steps that import one of them, or the conflict that prevents it.
Result<> observeImport(const kube::Objects& objects, const Family& family, const ocm::NodePool& pool,
                       engine::Plan& plan);

}  // namespace davit::rosa_cluster
