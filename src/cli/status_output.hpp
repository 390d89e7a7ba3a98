#pragma once

#include "cli/terminal.hpp"
#include "engine/controller.hpp"

namespace davit::cli {

struct ObjectHealth {
  const kube::Kind* kind = nullptr;
  kube::Key key;
  engine::Health health;
};

/// Each object under its parent, then a count by state.
std::string statusText(const std::vector<ObjectHealth>& objects, const Palette& paint);
/// docs/cli.md has the format.
Json statusJson(const std::vector<ObjectHealth>& objects);

}  // namespace davit::cli
