#include "cli/inputs.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/input_checker.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {

Result<std::vector<Input>> loadInputs(const Strings& paths, const engine::Controllers& controllers,
                                      const std::string& defaultNamespace, Checks checks) {
  const kube::ManifestFiles found = TRY(kube::findManifestFiles(paths));
  InputChecker checker(controllers, defaultNamespace);
  for (const std::string& file : found.files) {
    checker.check(TRY(file == "-" ? readStandardInput() : readFile(file)), file == "-" ? "<stdin>" : file);
  }
  if (checks == Checks::AlsoTogether) checker.checkReads();
  CheckedInputs checked = std::move(checker).finish();

  for (const std::string& folder : found.skippedFolders) {
    printRemark(Style::Dim, "note", fmt::format("skipped the folder {}; give it its own -f to read it", folder));
  }
  for (const std::string& note : checked.notes) printRemark(Style::Dim, "note", note);
  for (const std::string& warning : checked.warnings) printRemark(Style::Yellow, "warning", warning);
  const Palette palette = Palette::of(STDERR_FILENO);
  for (const std::string& problem : checked.problems) printProgress(palette(Style::Plain, problem));

  if (!checked.problems.empty()) return invalid("found {}", counted(checked.problems.size(), "problem"));
  if (checked.inputs.empty()) return invalid("there is no object that davit reads in {}", join(paths, ", "));
  return std::move(checked.inputs);
}

}  // namespace davit::cli
