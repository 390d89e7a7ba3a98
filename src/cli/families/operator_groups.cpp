#include "cli/families/operator_groups.hpp"

namespace davit::cli {

Options OperatorGroupFlags::options() {
  return {{.names = "--role-names",
           .help = "How to name a group's ClusterRoles: as OLM does, or by the group's UID alone",
           .target = &roleNames,
           .choices = {"olm", "opaque"},
           .fromEnvironment = true},
          {.names = "--olm-namespaces",
           .help = "Where a Deployment called olm-operator means that OLM is running",
           .target = &olmNamespaces,
           .commaSeparated = true,
           .fromEnvironment = true}};
}

operator_groups::Options OperatorGroupFlags::parsed() const {
  return {roleNames == "opaque" ? operator_groups::Naming::Opaque : operator_groups::Naming::Olm, olmNamespaces};
}

Family operatorGroupsFamily() {
  const auto flags = std::make_shared<OperatorGroupFlags>();
  const auto build = [flags](const engine::Services& services) -> Result<engine::Controllers> {
    engine::Controllers controllers;
    controllers.push_back(operator_groups::makeGroupController(flags->parsed(), services.settings.mode));
    controllers.push_back(operator_groups::makeNamespaceController(flags->parsed()));
    controllers.push_back(operator_groups::makeCsvController(flags->parsed(), services.settings.mode));
    return controllers;
  };
  return {"operator-groups", flags->options(), build};
}

}  // namespace davit::cli
