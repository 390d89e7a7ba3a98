#include "base/text.hpp"
#include "base/yaml.hpp"
#include "cli/commands/commands.hpp"
#include "cli/plan_output.hpp"
#include "cli/workspace.hpp"
#include "engine/builtin_steps.hpp"

namespace davit::cli {
namespace {

struct Renderer {
  Workspace workspace{engine::Mode::Offline};
  std::string output = "yaml";
  bool showSecrets = false;

  Result<int> run() {
    TRY(workspace.open());
    const engine::Request request = TRY(workspace.request());
    const Plans plans =
        TRY(engine::preview(workspace.controllers(), request, *TRY(workspace.stage(request)), workspace.clock()));
    if (Tally::of(plans).isTroubled()) return troubleIn(plans);

    JsonArray objects;
    for (const engine::ObjectPlan& entry : plans) {
      for (const std::string& note : entry.plan.notes) printRemark(Style::Yellow, "note", entry.title() + ": " + note);
      if (!entry.plan.waitingFor.empty())
        printRemark(Style::Yellow, "note", entry.title() + ": waiting for " + entry.plan.waitingFor);
      for (const engine::Step& step : entry.plan.steps) {
        if (engine::yieldsObject(step)) objects.push_back(printed(step));
      }
    }
    print(std::move(objects));
    return 0;
  }

  [[nodiscard]] Json printed(const engine::Step& step) const {
    const Json object = engine::predictObject(step, nullptr);
    Json whole = engine::redacted(engine::revealed(object));
    Json masked = engine::redacted(object);
    if (showSecrets || whole == masked) return whole;
    printRemark(
        Style::Yellow, "note",
        fmt::format("secret values in {} {} are masked; --show-secrets prints them", step.kind->name, step.name));
    return masked;
  }

  void print(JsonArray objects) const {
    if (output == "json") {
      printResult(toPrettyJson(JsonObject{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(objects)}}) +
                  "\n");
      return;
    }
    Strings documents;
    for (const Json& object : objects) documents.push_back(toYaml(object));
    printResult(join(documents, "---\n"));
  }
};

}  // namespace

Command renderCommand() {
  const auto state = std::make_shared<Renderer>();
  const Options own = {{"-o,--output", "Documents of YAML, or a List in JSON", &state->output, {"yaml", "json"}},
                       {"--show-secrets", "Print secret values instead of masking them", &state->showSecrets}};
  return {.name = "render",
          .summary = "Print the Kubernetes objects that the manifests would yield, offline",
          .examples =
              "davit render -f groups.yaml\n"
              "davit render -f hosted/ -o json",
          .options = state->workspace.fileOptions(true) + own + state->workspace.controllerOptions(),
          .run = [state] { return state->run(); }};
}

}  // namespace davit::cli
