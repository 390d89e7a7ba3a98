#include "cli/commands/commands.hpp"

namespace davit::cli {

Command initCommand() {
  return {.name = "init",
          .summary = "Print a commented manifest to start from",
          .examples = "davit init rosa --name prod --region eu-west-1 > cluster.yaml",
          .subcommands = {initRosaCommand(), initGcpCommand()}};
}

}  // namespace davit::cli
