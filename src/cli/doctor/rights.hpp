#pragma once

#include "cli/doctor/checkup.hpp"
#include "engine/controller.hpp"
#include "kube/client.hpp"

namespace davit::cli::doctor {

/// Adds what the engine needs to watch the controllers' kinds. Those watched per namespace are the family's to add.
void addWatches(Checkup& checkup, const engine::Controllers& controllers, const std::string& scope);

/// Asks the API server, by access reviews, for the caller or else for the ServiceAccount.
Result<std::set<Right>> findLacking(const kube::Client& client, const std::set<Right>& rights,
                                    const std::optional<kube::Key>& account);

Finding judgeRights(const std::string& who, std::size_t needed, const std::set<Right>& lacking);

}  // namespace davit::cli::doctor
