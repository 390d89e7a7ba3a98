#include "aws/policy.hpp"

#include <set>

#include "aws/arn.hpp"
#include "base/text.hpp"
#include "http/url.hpp"

namespace davit::aws {
namespace {

JsonArray asList(const Json& oneOrMany) {
  if (oneOrMany.is_array()) return oneOrMany.get_array();
  JsonArray list;
  if (!oneOrMany.is_null()) list.push_back(oneOrMany);
  return list;
}

Json tidyPart(const Json& part) {
  if (const JsonObject* fields = part.if_object()) {
    JsonObject tidied;
    for (const auto& field : *fields) tidied[field.key()] = tidyPart(field.value());
    return tidied;
  }
  const Strings values = valuesOf(part);
  const std::set<std::string> unique(values.begin(), values.end());
  return unique.size() == 1 ? Json(*unique.begin()) : Json(toArray({unique.begin(), unique.end()}));
}

/// IAM writes a bare account id as the ARN of the account's root.
std::string plainPrincipal(const std::string& principal) {
  const std::optional<Arn> arn = Arn::parse(principal);
  return arn && arn->resource == "root" ? arn->account : principal;
}

/// A statement, as the set of its values, each after the keys that lead to it.
using Meaning = std::set<Strings>;

void gatherMeaning(const Json& part, const Strings& keys, Meaning& meaning) {
  for (const auto& field : objectAt(part)) {
    Strings path = keys;
    path.push_back(lowerCase(field.key()));
    if (field.value().is_object()) {
      gatherMeaning(field.value(), path, meaning);
      continue;
    }
    if (path[0] == "sid") continue;
    meaning.insert(path);
    for (const std::string& value : valuesOf(field.value())) {
      Strings entry = path;
      entry.push_back(path[0].ends_with("action") ? lowerCase(value) : value);
      if (path[0].ends_with("principal")) entry.back() = plainPrincipal(value);
      meaning.insert(std::move(entry));
    }
  }
}

std::set<Meaning> meaningOf(const Json& document) {
  std::set<Meaning> statements;
  for (const Json& statement : asList(at(document, "Statement"))) {
    Meaning meaning;
    gatherMeaning(statement, {}, meaning);
    statements.insert(std::move(meaning));
  }
  return statements;
}

}  // namespace

Result<Json> decodePolicy(std::string_view text) {
  Result<Json> document = parseJson(trim(text).starts_with('{') ? std::string(text) : http::percentDecode(text));
  if (!document || !document->is_object()) return transient("IAM gave a policy document that is not a JSON object");
  return document;
}

Json tidyPolicy(const Json& document) {
  JsonArray statements;
  for (const Json& statement : asList(at(document, "Statement"))) statements.push_back(tidyPart(statement));
  JsonObject tidied = objectAt(document);
  tidied["Statement"] = std::move(statements);
  return tidied;
}

bool samePolicy(const Json& one, const Json& other) {
  return at(one, "Version") == at(other, "Version") && meaningOf(one) == meaningOf(other);
}

Strings valuesOf(const Json& oneOrMany) {
  Strings values;
  // To IAM, true and "true" are one value.
  for (const Json& value : asList(oneOrMany)) values.push_back(value.is_string() ? textAt(value) : toJson(value));
  return values;
}

}  // namespace davit::aws
