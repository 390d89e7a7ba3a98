#include "engine/ownership.hpp"

#include "base/text.hpp"

namespace davit::engine {

Result<Owner> Owner::of(const kube::Object& object, const Settings& settings) {
  const std::string policy = object.annotation(kDeletionPolicyAnnotation).value_or("delete");
  if (lowerCase(policy) != "delete" && lowerCase(policy) != "orphan") {
    return invalid("annotation {} must be delete or orphan, not \"{}\"", kDeletionPolicyAnnotation, policy);
  }
  Owner owner{.id = fmt::format("{}/{}/{}", settings.fleet, object.space(), object.name()),
              .orphans = engine::orphans(object)};
  if (asksToAdopt(object)) {
    const bool allowed = settings.mode != Mode::Operator || listsNamespace(settings.adoptionNamespaces, object.space());
    owner.adoption = allowed ? Adoption::Allowed : Adoption::NotAllowed;
  }
  return owner;
}

bool orphans(const kube::Object& object) {
  return lowerCase(object.annotation(kDeletionPolicyAnnotation).value_or("delete")) != "delete";
}

bool asksToAdopt(const kube::Object& object) {
  return lowerCase(object.annotation(kAdoptAnnotation).value_or("")) == "true";
}

Problems withOwnershipProblems(const kube::Object& object, Problems problems) {
  if (const Result<Owner> owner = Owner::of(object, {}); !owner) {
    problems.push_back({"metadata.annotations", owner.error().message});
  }
  return problems;
}

Claim claimOn(const Owner& owner, const std::optional<std::string>& mark, bool namedInStatus) {
  if (mark) return *mark == owner.id ? Claim::Ours : Claim::Foreign;
  return namedInStatus || owner.adoption == Owner::Adoption::Allowed ? Claim::Takeable : Claim::Foreign;
}

std::string explainConflict(const Owner& owner, std::string_view what, const std::optional<std::string>& mark) {
  // The same object under another fleet's name is more likely a forgotten flag, or a restore, than a stranger.
  const std::size_t slash = mark ? mark->find('/') : std::string::npos;
  if (slash != std::string::npos && mark->substr(slash) == owner.id.substr(owner.id.find('/'))) {
    return fmt::format("{} belongs to {}; if that is this object, set --fleet to {}, or else choose another name", what,
                       *mark, mark->substr(0, slash));
  }
  if (mark) return fmt::format("{} belongs to {}; choose another name, or delete that owner first", what, *mark);
  if (owner.adoption == Owner::Adoption::NotAllowed) {
    return fmt::format(
        "{} exists and davit did not make it; this namespace may adopt it only if --allow-adoption-in lists it", what);
  }
  return fmt::format(
      "{} exists and davit did not make it; choose another name, or take it over with the annotation {}: \"true\"",
      what, kAdoptAnnotation);
}

void spare(Plan& plan, const Owner& owner, std::string_view what, const std::optional<std::string>& mark) {
  plan.sparesOthers = true;
  plan.notes.push_back(fmt::format("{} stays, as it is not this object's: its owner is {}, not {}", what,
                                   mark.value_or("unknown"), owner.id));
}

}  // namespace davit::engine
