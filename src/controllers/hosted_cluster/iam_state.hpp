#pragma once

#include "controllers/hosted_cluster/spec.hpp"
#include "gcp/iam.hpp"

namespace davit::hosted_cluster {

/// What Google has under the names in a cluster's spec.
struct IamState {
  struct Account {
    std::optional<gcp::Resource> resource;
    gcp::Policy policy;
  };

  std::string projectNumber;
  gcp::Policy projectPolicy;
  std::optional<gcp::Resource> pool;
  std::optional<gcp::Resource> provider;
  std::map<std::string, Account> accounts;  ///< By email. It has an entry for each one in the spec.
};

Result<IamState> observeIam(const gcp::IamReader& reader, const Spec& spec);

}  // namespace davit::hosted_cluster
