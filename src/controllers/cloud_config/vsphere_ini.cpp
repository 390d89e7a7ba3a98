#include "base/text.hpp"
#include "controllers/cloud_config/gcfg.hpp"
#include "controllers/cloud_config/vsphere.hpp"

namespace davit::cloud_config::vsphere {
namespace {

constexpr std::string_view kInTreeOnly = "is left out: only the in-tree provider read it";

Result<Json> iniPort(const gcfg::Entry& entry) {
  const std::string text = TRY(gcfg::toText(entry));
  const std::optional<std::int64_t> port = text.empty() ? 0 : parseInteger(text.substr(text.starts_with('+') ? 1 : 0));
  if (!port || *port < 0 || *port > kMaxPort) return invalid("must be a number up to {}, such as 443", kMaxPort);
  return Json(*port);
}

Json iniList(std::string_view text) {
  JsonArray items;
  for (const std::string& piece : split(text, ',')) {
    if (!trim(piece).empty()) items.emplace_back(trim(piece));
  }
  return items;
}

Result<Json> iniValue(Field::Type type, const gcfg::Entry& entry) {
  if (type == Field::Type::Flag) return Json(TRY(gcfg::toFlag(entry)));
  if (type == Field::Type::Count) return Json(TRY(gcfg::toNumber(entry, 0, std::numeric_limits<std::int64_t>::max())));
  if (type == Field::Type::Port) return iniPort(entry);
  const std::string text = TRY(gcfg::toText(entry));
  return type == Field::Type::List ? iniList(text) : Json(text);
}

Result<> readIniSection(const Source& source, const gcfg::Section& section, Part part, Json& into, Remarks& remarks) {
  static const Strings inTreeKeys = {"datacenter", "datastore", "working-dir", "vm-uuid", "vm-name"};
  for (const gcfg::Entry& entry : section.entries) {
    if (const Field* field = findField(part, &Field::iniKey, entry.key)) {
      Result<Json> value = iniValue(field->type, entry);
      if (!value) return gcfg::misread(source, section, entry, value.error());
      gcfg::warnOfNoBreakSpace(source, entry, remarks);
      slot(into, field->yamlKey) = std::move(*value);
    } else if (part == Part::Global && contains(inTreeKeys, lowerCase(entry.key))) {
      remarks.note(entry.position.in(source.name), fmt::format("{} {}", entry.key, kInTreeOnly));
    } else {
      gcfg::warnOfUnknown(source, entry, keysOf(part, &Field::iniKey), remarks);
    }
  }
  return {};
}

void remarkOnSection(const Source& source, const gcfg::Section& section, Remarks& remarks) {
  const std::string where = section.position.in(source.name);
  if (contains(Strings{"workspace", "disk", "network"}, lowerCase(section.name))) {
    return remarks.note(where, fmt::format("[{}] {}", section.name, kInTreeOnly));
  }
  const Strings known = {"[Global]", "[Labels]", "[Nodes]",
                         gcfg::Section{"VirtualCenter", section.subsection}.header()};
  remarks.warn(where, describeUnknown("section", shorten(section.header(), 300), known));
}

}  // namespace

Result<JsonObject> readIni(const Source& source, Remarks& remarks) {
  static const std::map<std::string, Part> plainParts = {
      {"global", Part::Global}, {"labels", Part::Labels}, {"nodes", Part::Nodes}};
  JsonObject config;
  JsonObject vcenters;
  for (const gcfg::Section& section : TRY(gcfg::parse(source))) {
    const std::string name = lowerCase(section.name);
    if (name == "virtualcenter") {
      if (section.subsection.empty()) {
        return source.errorAt(section.position, R"(a vCenter needs a name, as in [VirtualCenter "vc.example.com"])");
      }
      Json& vcenter = vcenters[section.subsection];
      TRY(readIniSection(source, section, Part::VCenter, vcenter, remarks));
      if (textAt(vcenter, "server").empty()) slot(vcenter, "server") = section.subsection;
    } else if (plainParts.contains(name) && section.subsection.empty()) {
      TRY(readIniSection(source, section, plainParts.at(name), config[name], remarks));
    } else {
      remarkOnSection(source, section, remarks);
    }
  }
  // Only YAML input can give `labels: {}`.
  if (textAt(config["labels"], "region").empty() && textAt(config["labels"], "zone").empty()) config.erase("labels");
  config["vcenter"] = std::move(vcenters);
  return config;
}

}  // namespace davit::cloud_config::vsphere
