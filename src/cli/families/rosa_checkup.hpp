#pragma once

#include "access/options.hpp"
#include "cli/doctor/checkup.hpp"

namespace davit::cli {

/// An empty `capaNamespace` means that the operator does not look for CAPA.
doctor::Checkup rosaCheckup(const engine::Services& services, const std::string& scope, const access::Options& options,
                            const std::string& capaNamespace);

struct CapaFacts {
  std::string space;
  std::string leaseHolder;
  kube::ObjectPtr deployment;
};

doctor::Finding judgeCapa(const CapaFacts& facts);

}  // namespace davit::cli
