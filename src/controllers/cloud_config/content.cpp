#include "controllers/cloud_config/content.hpp"

#include "controllers/cloud_config/kinds.hpp"

namespace davit::cloud_config {
namespace {

/// Whether all that the output holds would also come of having no source, so that rewriting it loses nothing.
bool owesNothingToSource(const kube::Object& output, const SyncFacts& facts, const Content& next) {
  for (const auto& [field, kept] : {std::pair{"data", &next.data}, {"binaryData", &next.binaryData}}) {
    for (const auto& entry : objectAt(output.json(), field)) {
      if (entry.key() != kConfigKey && !kept->contains(entry.key())) return false;
    }
  }
  const std::string text = textAt(member(at(output.json(), "data"), kConfigKey));
  if (Source{text}.isBlank()) return true;
  Cluster cluster = facts.cluster;
  cluster.gates.emplace(kAwsSecurityGroupGate);  // The output may date from when it was on.
  Remarks ignored;
  const Result<std::string> fromOutput = facts.platform->convert({text}, cluster, ignored);
  const Result<std::string> fromNothing = facts.platform->convert({facts.platform->minimalText}, cluster, ignored);
  return fromOutput && fromNothing && *fromOutput == *fromNothing;
}

/// Finishes the content when there is no config to convert. `lack` says why, and `cure` what to do about it.
Result<Content> withoutSource(const SyncFacts& facts, Content content, const std::string& lack, std::string_view cure) {
  const Platform& platform = *facts.platform;
  const bool owns = platform.owns(facts.cluster.gates);
  const bool isDangling = !facts.input && !sourceKey(facts.cluster.infrastructure).name.empty();
  if (!owns && (platform.needsSource || isDangling)) return invalid("{}; {}", lack, cure);
  for (const Output& output : facts.outputs) {
    if (!output.live || owesNothingToSource(*output.live, facts, content)) continue;
    return invalid("{}, so {} keeps its last config; {}", lack, output.key.text(), cure);
  }
  std::string& text = content.data[std::string(kConfigKey)];
  const Source bare{platform.minimalText.empty() ? text : platform.minimalText, "an empty config"};
  text = TRY(platform.convert(bare, facts.cluster, content.remarks).during(lack));
  if (owns) content.remarks.warn(lack, "starting from an empty config");
  return content;
}

}  // namespace

Result<std::string> configKeyOf(const kube::Object& input, const Json& infrastructure) {
  std::string named = textAt(infrastructure, "spec.cloudConfig.key");
  const JsonObject& data = objectAt(input.json(), "data");
  const bool hasUsual = data.contains(kConfigKey);
  if (data.contains(named) && !(hasUsual && input.key() == managedKey())) return named;
  if (hasUsual || named.empty()) return std::string(kConfigKey);
  const bool isBinary = objectAt(input.json(), "binaryData").contains(named);
  return invalid("ConfigMap {} has no key {} in its data, which spec.cloudConfig.key of the Infrastructure names{}",
                 input.key().text(), named, isBinary ? "; it is in binaryData, so save the config as UTF-8" : "");
}

Result<Content> contentFor(const SyncFacts& facts) {
  if (!facts.input) {
    const kube::Key key = sourceKey(facts.cluster.infrastructure);
    if (key.name.empty()) return withoutSource(facts, {}, "the Infrastructure has no spec.cloudConfig.name", "set it");
    return withoutSource(facts, {}, fmt::format("ConfigMap {} does not exist", key.text()), "create it");
  }
  const std::string key = TRY(configKeyOf(*facts.input, facts.cluster.infrastructure));
  const std::string name = fmt::format("ConfigMap {}[{}]", facts.input->key().text(), key);
  Content content{stringMapAt(facts.input->json(), "data"), stringMapAt(facts.input->json(), "binaryData")};
  if (key != kConfigKey && content.data.contains(kConfigKey)) {
    content.remarks.warn(name, "is used, as the Infrastructure says, and the key cloud.conf beside it is ignored");
  }
  const std::string text = content.data[key];
  content.data.erase(key);
  content.data[std::string(kConfigKey)] = text;

  const Source source{text, name};
  if (source.isBlank()) return withoutSource(facts, std::move(content), name + " is blank", "fill it in");
  content.data[std::string(kConfigKey)] = TRY(facts.platform->convert(source, facts.cluster, content.remarks));
  return content;
}

}  // namespace davit::cloud_config
