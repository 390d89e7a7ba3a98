#pragma once

#include <span>

#include "base/decode.hpp"
#include "controllers/cloud_config/conversion.hpp"

/// The stages of `convertVSphere`. Between them a config is a JSON object in the shape of the output, which may still
/// have empty values and unsorted keys.
namespace davit::cloud_config::vsphere {

inline constexpr std::int64_t kMaxPort = 65535;

enum class Part { Global, VCenter, Labels, Nodes };

struct Field {
  enum class Type { Text, Flag, Count, Port, List };

  std::string_view iniKey;
  std::string_view yamlKey;
  Type type = Type::Text;
};

std::span<const Field> fieldsOf(Part part);
/// The INI keys or the YAML keys of a part.
Strings keysOf(Part part, std::string_view Field::* spelling);
/// Letter case is ignored. Null if there is none.
const Field* findField(Part part, std::string_view Field::* spelling, std::string_view key);

Result<JsonObject> readIni(const Source& source, Remarks& remarks);
Result<JsonObject> readYaml(const Source& source, Remarks& remarks);

/// What is wrong with the fields of an Infrastructure that `applyCluster` reads.
Problems checkInfrastructure(const Json& infrastructure);
/// Lays the cluster's vCenters, zones, node networks and IP families over the config.
Result<> applyCluster(JsonObject& config, const Cluster& cluster, Remarks& remarks);

/// The keys in the order of the output, in which runs of digits compare as numbers.
Strings sortedKeys(const JsonObject& map);
/// Byte for byte as the installer writes it: the machine-config operator expects both copies to agree.
std::string write(const JsonObject& config);
/// The column after which the output folds long text.
inline constexpr int kLineWidth = 80;

}  // namespace davit::cloud_config::vsphere
