#pragma once

#include "access/aws_access.hpp"
#include "access/ocm_access.hpp"

namespace davit::role_config {

/// Keeps a ROSARoleConfig's account roles, OIDC config, OIDC provider and operator roles true.
std::unique_ptr<engine::Controller> makeController(const engine::Services& services,
                                                   std::shared_ptr<const access::AwsAccess> aws,
                                                   std::shared_ptr<const access::OcmAccess> ocm);

}  // namespace davit::role_config
