#include "engine/status.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace davit::engine {
namespace {

// The tightest limits among the CRDs that we write to.
constexpr std::size_t kMaxReason = 256;
constexpr std::size_t kMaxMessage = 10240;

Json declaredPart(const Json& value, const Json& schema) {
  if (value.is_array() && at(schema, "items").is_object()) {
    JsonArray items;
    for (const Json& item : value.get_array()) items.push_back(declaredPart(item, at(schema, "items")));
    return items;
  }
  const JsonObject& properties = objectAt(schema, "properties");
  if (!value.is_object() || properties.empty() || flagAt(schema, "x-kubernetes-preserve-unknown-fields")) return value;
  JsonObject declared;
  for (const auto& field : value.get_object()) {
    if (const Json* property = properties.if_contains(field.key()))
      declared[field.key()] = declaredPart(field.value(), *property);
  }
  return declared;
}

JsonObject conditionEntry(const Condition& condition, const Json& former, ConditionStyle style, std::int64_t generation,
                          TimePoint now) {
  std::string_view status = "Unknown";
  if (condition.status) status = *condition.status ? "True" : "False";
  const bool isSame = textAt(former, "status") == status && !textAt(former, "lastTransitionTime").empty();
  JsonObject entry{{"type", condition.type},
                   {"status", status},
                   {"lastTransitionTime", isSame ? textAt(former, "lastTransitionTime") : formatTime(now)}};
  const bool isClusterApi = style == ConditionStyle::ClusterApi;
  if (!isClusterApi || !condition.reason.empty()) entry["reason"] = shorten(condition.reason, kMaxReason);
  if (!isClusterApi || !condition.message.empty())
    entry["message"] = shorten(redactedText(condition.message), kMaxMessage);
  if (isClusterApi && !condition.severity.empty()) entry["severity"] = condition.severity;
  if (style != ConditionStyle::Plain && generation != 0) entry["observedGeneration"] = generation;
  return entry;
}

JsonArray nextConditions(const kube::Object& object, const Status& report, ConditionStyle style,
                         std::int64_t generation, TimePoint now) {
  JsonArray conditions;
  for (const Json& entry : arrayAt(object.json(), "status.conditions")) {
    if (!contains(report.withdrawnConditions, textAt(entry, "type"))) conditions.push_back(entry);
  }
  for (const Condition& condition : report.conditions) {
    auto* place =
        std::ranges::find(conditions, condition.type, [](const Json& entry) { return textAt(entry, "type"); });
    if (place == conditions.end()) place = &conditions.emplace_back(nullptr);
    *place = conditionEntry(condition, object.condition(condition.type), style, generation, now);
  }
  return conditions;
}

}  // namespace

Status overlay(Status lower, const Status& upper) {
  for (const auto& field : upper.fields) lower.fields[field.key()] = field.value();
  std::erase_if(lower.conditions, [&](const Condition& condition) {
    return contains(upper.withdrawnConditions, condition.type) ||
           std::ranges::count(upper.conditions, condition.type, &Condition::type) > 0;
  });
  std::erase_if(lower.withdrawnConditions, [&](const std::string& type) {
    return std::ranges::count(upper.conditions, type, &Condition::type) > 0;
  });
  std::ranges::copy(upper.conditions, std::back_inserter(lower.conditions));
  std::ranges::copy(upper.withdrawnConditions, std::back_inserter(lower.withdrawnConditions));
  return lower;
}

JsonObject nextStatus(const kube::Object& object, const Status& report, const Description& description,
                      std::int64_t generation, const Json& schema, TimePoint now) {
  const JsonObject& present = objectAt(object.json(), "status");
  JsonObject next = present;
  for (const auto& field : report.fields) {
    if (field.value().is_null()) {
      next.stable_erase(field.key());
    } else {
      next[field.key()] = field.value();
    }
  }
  JsonArray conditions = nextConditions(object, report, description.conditionStyle, generation, now);
  if (!conditions.empty()) {
    next["conditions"] = std::move(conditions);
  } else if (!arrayAt(object.json(), "status.conditions").empty()) {
    next.stable_erase("conditions");
  }
  if (description.conditionStyle == ConditionStyle::ClusterApi && generation != 0)
    next["observedGeneration"] = generation;
  next = declaredPart(Json(std::move(next)), schema).get_object();

  const std::string& stamp = description.statusTimestamp;
  if (!stamp.empty() && (next != present || !present.contains(stamp))) next[stamp] = formatTime(now);
  return next;
}

kube::WatchSpec definitionWatch() {
  return {.kind = kube::kCustomResourceDefinition,
          .keep = kube::WatchSpec::Keep::Read,
          .fields = {"spec.versions.name", "spec.versions.schema.openAPIV3Schema.properties.status"},
          .staysParsed = true};
}

Result<std::shared_ptr<const Json>> statusSchema(const kube::Objects& objects, const kube::Kind& kind) {
  if (const kube::ObjectPtr definition = TRY(objects.get(kube::kCustomResourceDefinition, {"", kind.resource()}))) {
    for (const Json& version : arrayAt(definition->json(), "spec.versions")) {
      if (textAt(version, "name") != kind.version) continue;
      return std::shared_ptr<const Json>(definition, &at(version, "schema.openAPIV3Schema.properties.status"));
    }
  }
  return std::make_shared<const Json>();
}

}  // namespace davit::engine
