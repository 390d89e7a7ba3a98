#pragma once

#include "access/aws_access.hpp"
#include "access/node_pools.hpp"
#include "access/ocm_access.hpp"

namespace davit::machine_pool {

/// Keeps a node pool in OCM for each ROSAMachinePool.
std::unique_ptr<engine::Controller> makeController(const engine::Services& services,
                                                   std::shared_ptr<const access::AwsAccess> aws,
                                                   std::shared_ptr<const access::OcmAccess> ocm,
                                                   std::shared_ptr<access::NodePoolLists> lists);

}  // namespace davit::machine_pool
