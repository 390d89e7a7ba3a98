#pragma once

#include "cli/doctor/definitions.hpp"

/// Webhooks are judged by the cluster's objects alone. Nothing here connects to one.
namespace davit::cli::doctor {

/// The entries of one configuration that send davit's writes to one Service, and fail in the same way.
struct Hooks {
  const kube::Kind* kind = nullptr;
  std::string configuration;
  kube::Key service;  ///< Empty for a URL.
  /// Fails closed, and is not a catch-all that selectors keep to some objects.
  bool blocks = true;
  Strings names;
  std::set<std::string> resources;
};

/// The admission webhooks that would be called for a write which one of these rights allows.
Result<std::vector<Hooks>> readHooks(const kube::Objects& cluster, const std::set<Right>& rights);
std::vector<Hooks> hooksIn(const kube::Kind& kind, const kube::Object& configuration, const std::set<Right>& rights);

/// `cause` reads on from the Service's name: "does not exist".
Finding deadHooks(const Hooks& hooks, std::string_view cause);
Finding deadConversion(const Definition& definition, const kube::Key& service, std::string_view cause);
/// Why nothing can answer for a Service, which may be null. Empty if something may.
std::string causeOfSilence(const kube::ObjectPtr& service, const std::vector<kube::ObjectPtr>& endpointSlices);

/// Of admission and of conversion.
Result<Findings> checkWebhooks(const kube::Objects& cluster, const std::set<Right>& rights,
                               const std::vector<Definition>& definitions);

}  // namespace davit::cli::doctor
