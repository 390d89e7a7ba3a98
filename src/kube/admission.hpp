#pragma once

#include "kube/object.hpp"
#include "kube/schema.hpp"

namespace davit::kube {

/// The CRDs of deploy/crds, which are built into the binary: each one's text, by its plural.
const std::map<std::string_view, std::string_view>& shippedCrds();

/// Does offline what the API server does to a new object. It reads a CRD when it first meets the kind. Not thread-safe.
class Admission {
 public:
  static bool hasSchema(const Kind& kind);

  /// The object as it would be stored, but with its status. Of a kind without a shipped CRD, only the metadata and
  /// the data of Secrets and ConfigMaps are known, and the rest is checked for repeated keys and damaged values alone.
  Result<Json> admit(const Manifest& manifest, const Kind& kind, const std::string& defaultNamespace,
                     Findings& findings);

 private:
  std::map<Kind, Schema> schemas_;
};

}  // namespace davit::kube
