#include <array>

#include "base/text.hpp"
#include "controllers/cloud_config/vsphere.hpp"

namespace davit::cloud_config::vsphere {
namespace {

constexpr std::size_t kGlobalOnlyFields = 3;

constexpr auto kGlobalFields = std::to_array<Field>({
    {"secrets-directory", "secretsDirectory"},
    {"api-disable", "apiDisable", Field::Type::Flag},
    {"api-binding", "apiBinding"},
    // A vCenter has the rest too.
    {"user", "user"},
    {"password", "password"},
    {"thumbprint", "thumbprint"},
    {"server", "server"},
    {"port", "port", Field::Type::Port},
    {"insecure-flag", "insecureFlag", Field::Type::Flag},
    {"datacenters", "datacenters", Field::Type::List},
    {"soap-roundtrip-count", "soapRoundtripCount", Field::Type::Count},
    {"ca-file", "caFile"},
    {"secret-name", "secretName"},
    {"secret-namespace", "secretNamespace"},
    {"ip-family", "ipFamily", Field::Type::List},
});

constexpr auto kLabelFields = std::to_array<Field>({{"region", "region"}, {"zone", "zone"}});

constexpr auto kNodeFields = std::to_array<Field>({
    {"internal-network-subnet-cidr", "internalNetworkSubnetCidr"},
    {"external-network-subnet-cidr", "externalNetworkSubnetCidr"},
    {"internal-vm-network-name", "internalVmNetworkName"},
    {"external-vm-network-name", "externalVmNetworkName"},
    {"exclude-internal-network-subnet-cidr", "excludeInternalNetworkSubnetCidr"},
    {"exclude-external-network-subnet-cidr", "excludeExternalNetworkSubnetCidr"},
});

}  // namespace

std::span<const Field> fieldsOf(Part part) {
  if (part == Part::Labels) return kLabelFields;
  if (part == Part::Nodes) return kNodeFields;
  return std::span<const Field>(kGlobalFields).subspan(part == Part::Global ? 0 : kGlobalOnlyFields);
}

Strings keysOf(Part part, std::string_view Field::* spelling) {
  Strings keys;
  for (const Field& field : fieldsOf(part)) keys.emplace_back(field.*spelling);
  return keys;
}

const Field* findField(Part part, std::string_view Field::* spelling, std::string_view key) {
  const std::string wanted = lowerCase(key);
  for (const Field& field : fieldsOf(part)) {
    if (lowerCase(field.*spelling) == wanted) return &field;
  }
  return nullptr;
}

}  // namespace davit::cloud_config::vsphere
