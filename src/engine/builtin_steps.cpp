#include "engine/builtin_steps.hpp"

#include <set>

#include "base/crypto.hpp"
#include "base/echoes.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "engine/object_shape.hpp"

namespace davit::engine {
namespace {

Json guarded(Json body, const Json& preconditions) {
  for (const std::string_view guard : {"uid", "resourceVersion"}) {
    if (!textAt(preconditions, guard).empty()) slot(slot(body, "metadata"), guard) = at(preconditions, guard);
  }
  return body;
}

/// The values marked secret, also as they read once decoded, and line by line but for the lines that a plan shows.
void collectSecrets(const Json& value, bool marked, std::string_view shown, Strings& secrets) {
  if (isSecret(value)) return collectSecrets(revealed(value), true, textAt(redacted(value)), secrets);
  for (const Json& item : arrayAt(value)) collectSecrets(item, marked, shown, secrets);
  for (const auto& entry : objectAt(value)) collectSecrets(entry.value(), marked, shown, secrets);
  if (!marked || !value.is_string()) return;
  const Strings shownLines = split(shown, '\n');
  const std::set<std::string> harmless(shownLines.begin(), shownLines.end());
  for (const std::string& text : {textAt(value), fromBase64(textAt(value)).value_or("")}) {
    for (const std::string& line : split(text, '\n')) {
      if (!harmless.contains(line)) secrets.emplace_back(trim(line));
    }
  }
}

/// An admission policy or webhook may quote the object that it refuses.
Error withoutSecretsOf(const Step& step, Error error) {
  Strings secrets;
  collectSecrets(step.before, false, {}, secrets);
  collectSecrets(step.after, false, {}, secrets);
  error.message = withoutEchoes(std::move(error.message), secrets);
  return error;
}

}  // namespace

kube::Key targetOf(const Step& kubeStep) {
  return {textAt(kubeStep.address, "namespace"), textAt(kubeStep.address, "name")};
}

bool yieldsObject(const Step& step) {
  return step.kind != nullptr && step.action != Action::Delete && !flagAt(step.address, "patch");
}

Result<Json> performKubeStep(const kube::Client& client, const Step& step, const OnStored& onStored) {
  const kube::Kind& kind = *step.kind;
  const kube::Key key = targetOf(step);
  Json preconditions = at(step.address, "preconditions");
  if (step.action == Action::Delete) {
    TRY(client.remove(kind, key, preconditions));
    return Json();
  }
  const auto told = [&](Result<Json> stored) {
    if (!stored) stored = withoutSecretsOf(step, stored.error());
    if (stored && onStored) onStored(kind, *stored);
    return stored;
  };
  const Json uncovered = holdsSecret(step.after) ? revealed(step.after) : Json();
  const Json& desired = uncovered.is_null() ? step.after : uncovered;
  if (flagAt(step.address, "post")) return told(client.create(kind, key, desired));
  if (flagAt(step.address, "patch")) {
    return told(client.mergePatch(kind, key, guarded(desired, preconditions), textAt(step.address, "subresource")));
  }

  // An apply that creates ignores the version, and any object that is already there has a later one: so this can only
  // create, and never lands on an object that appeared since the plan.
  if (step.action == Action::Create) slot(preconditions, "resourceVersion") = "1";
  Json applied = TRY(told(client.apply(kind, key, guarded(withoutNulls(desired), preconditions))));
  if (step.action == Action::Create || covers(applied, desired)) return applied;
  // Leaving a field out of an apply does not remove it while another manager has a share in it.
  return told(client.mergePatch(kind, key, guarded(shortfall(applied, desired), at(applied, "metadata"))));
}

Result<Json> performFileStep(const Step& step) {
  TRY(step.action == Action::Delete ? removeFile(step.name)
                                    : writeFileAtomically(step.name, textAt(revealed(step.after), "content"), 0600));
  return Json();
}

Json predictObject(const Step& step, const kube::ObjectPtr& live) {
  if (step.action == Action::Delete) return nullptr;
  if (!live) return withoutNulls(step.after);
  Json object = live->json();
  applyMergePatch(object, step.after);
  return withoutNulls(object);
}

}  // namespace davit::engine
