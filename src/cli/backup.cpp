#include "cli/backup.hpp"

#include <set>

#include "base/files.hpp"
#include "base/yaml.hpp"

namespace davit::cli {
namespace {

constexpr std::string_view kBackupHeading = "# Saved by davit migrate. kubectl apply -f on this file restores it all.";

}  // namespace

Result<> addToBackup(const std::string& path, const std::vector<Json>& manifests) {
  std::string text = TRY(readFileIfPresent(path)).value_or("");
  if (text.empty()) text = kBackupHeading;
  if (!text.starts_with(kBackupHeading)) return refused("{} exists and is no backup of davit's; name another", path);
  if (!text.ends_with('\n')) text += '\n';

  std::set<std::string> saved;
  for (const Json& manifest : TRY(parseYaml(text, path))) saved.insert(toYaml(manifest));
  for (const Json& manifest : manifests) {
    if (const std::string document = toYaml(manifest); !saved.contains(document)) text += "---\n" + document;
  }
  return writeFileAtomically(path, text, 0600);
}

}  // namespace davit::cli
