#pragma once

#include "access/aws_access.hpp"
#include "access/ocm_access.hpp"

namespace davit::control_plane {

/// Keeps a ROSA cluster in OCM, and a kubeconfig for it, for each ROSAControlPlane.
std::unique_ptr<engine::Controller> makeController(const engine::Services& services,
                                                   std::shared_ptr<const access::AwsAccess> aws,
                                                   std::shared_ptr<const access::OcmAccess> ocm);

}  // namespace davit::control_plane
