#pragma once

#include "engine/controller.hpp"

namespace davit::cloud_config {

/// Checks the fields of an Infrastructure that davit reads.
Problems validateInfrastructure(const Json& infrastructure);

/// Checks the Network and converts the source ConfigMap, if they are among the files.
std::vector<engine::ReadProblem> validateCompanions(const kube::Objects& files, const Json& infrastructure);

}  // namespace davit::cloud_config
