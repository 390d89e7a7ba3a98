#pragma once

#include "cli/terminal.hpp"
#include "controllers/operator_groups/migration.hpp"

/// How `migrate operator-groups` shows legacy roles.
namespace davit::cli {

/// A table, then each role's evidence and bindings.
std::string formatMigrations(const std::vector<operator_groups::Migration>& migrations, const Palette& palette);

/// One entry for each role, as docs/operator-groups.md describes it.
JsonArray migrationsAsJson(const std::vector<operator_groups::Migration>& migrations);

}  // namespace davit::cli
