#include "cli/doctor/definitions.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"

namespace davit::cli::doctor {
namespace {

Json servedEntry(const Definition& definition, std::string_view version) {
  for (const Json& entry : arrayAt(definition.crd->json(), "spec.versions")) {
    if (textAt(entry, "name") == version && flagAt(entry, "served")) return entry;
  }
  return {};
}

std::optional<Finding> judgeInstalled(const Definition& definition, bool isKept) {
  const std::string title = "CRD " + definition.resource;
  if (definition.crd->isDeleting()) {
    return Finding{Level::Problem, title + " is being deleted, and its objects with it",
                   "to save what they made, stop davit and annotate each with davit.dev/deletion-policy: orphan"};
  }
  if (definition.usedVersion().empty()) {
    return Finding{Level::Problem,
                   fmt::format("{} does not serve {}, so davit sees none of its objects", title,
                               join(definition.versions, " or ")),
                   "install a release of it that does"};
  }
  if (textAt(definition.crd->condition("Established"), "status") != "True") {
    return Finding{Level::Problem, title + " is not established", "see its conditions with kubectl describe"};
  }
  if (isKept && !at(servedEntry(definition, definition.usedVersion()), "subresources.status").is_object()) {
    return Finding{Level::Problem, title + " has no status subresource, so davit cannot report on its objects",
                   "install it as its project ships it"};
  }
  return std::nullopt;
}

}  // namespace

std::string Definition::usedVersion() const {
  for (const std::string& version : versions) {
    if (crd && !servedEntry(*this, version).is_null()) return version;
  }
  return {};
}

Result<std::vector<Definition>> readDefinitions(const kube::Objects& cluster, const engine::Controllers& controllers) {
  std::map<std::string, Strings> versions;
  const auto note = [&](const kube::Kind& kind) {
    if (!containsText(kind.group, ".") || kind.group.ends_with(".k8s.io")) return;  // It is built in.
    Strings& known = versions[kind.resource()];
    if (!contains(known, kind.version)) known.emplace_back(kind.version);
  };
  for (const auto& controller : controllers) {
    note(controller->kind());
    for (const engine::Read& read : controller->description().reads) note(read.watch.kind);
  }
  std::vector<Definition> definitions;
  definitions.reserve(versions.size());
  std::vector<Task> reads;
  for (const auto& entry : versions) {
    definitions.push_back({entry.first, entry.second});
    reads.push_back(
        into(definitions.back().crd, [&] { return cluster.get(kube::kCustomResourceDefinition, {"", entry.first}); }));
  }
  TRY(inParallel(reads, 8));
  return definitions;
}

Findings judgeDefinitions(const std::vector<Definition>& definitions, const std::vector<Checkup>& families) {
  Findings findings;
  Strings kept;
  for (const Checkup& family : families) {
    Strings absent;
    for (const kube::Kind& kind : family.kept) {
      kept.push_back(kind.resource());
      const auto found = std::ranges::find(definitions, kept.back(), &Definition::resource);
      if (found == definitions.end() || !found->crd) absent.push_back(kept.back());
    }
    if (absent.empty()) continue;
    // An older upstream lacks the newer kinds, and davit does its work on the others.
    findings.push_back({absent.size() == family.kept.size() ? Level::Problem : Level::Warning,
                        fmt::format("davit waits for {} to be installed", counted(absent.size(), "CRD")),
                        family.howToInstall, absent});
  }
  for (const Definition& definition : definitions) {
    if (!definition.crd) continue;
    if (auto finding = judgeInstalled(definition, contains(kept, definition.resource))) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace davit::cli::doctor
