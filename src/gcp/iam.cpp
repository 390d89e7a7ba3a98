#include "gcp/iam.hpp"

#include "base/decode.hpp"
#include "base/text.hpp"
#include "http/url.hpp"

namespace davit::gcp {

BOOST_DESCRIBE_STRUCT(Resource::Oidc, (), (issuerUri, allowedAudiences, jwksJson))
BOOST_DESCRIBE_STRUCT(Resource, (),
                      (displayName, description, disabled, state, attributeMapping, attributeCondition, oidc))

namespace {

constexpr int kPolicyVersion = 3;  // Any lower would hide conditions, and writing the policy back would drop them.
constexpr Duration kPropagationLimit = 2min;
constexpr Duration kOperationLimit = 5min;

/// Repeats `attempt` while its failure is one that time cures.
Result<> persist(const Clock& clock, const std::function<Result<>()>& attempt,
                 const std::function<bool(const Error&)>& passes) {
  const Instant deadline = clock.monotonic() + kPropagationLimit;
  for (int failures = 1;; ++failures) {
    Result<> outcome = attempt();
    if (outcome || !passes(outcome.error())) return outcome;
    outcome.error().fault = Fault::Transient;
    if (clock.monotonic() >= deadline || !clock.sleep(withJitter(backoff(failures, 250ms, 16s), 0.5))) return outcome;
  }
}

/// Google answers either way about a resource that has not reached the server which was asked.
bool isUnseen(const Error& error) { return error.status == 404 || error.status == 403; }

bool namesUnseenAccount(const Error& error) {
  return error.status == 400 && containsText(lowerCase(error.message), "service account") &&
         containsText(error.message, "does not exist");
}

std::string snakeCase(std::string_view name) {
  std::string snake;
  for (const char letter : name)
    snake += letter >= 'A' && letter <= 'Z' ? std::string{'_', letter} : std::string{letter};
  return lowerCase(snake);
}

std::string updateMaskOf(const JsonObject& fields) {
  Strings paths;
  for (const auto& field : fields) {
    if (field.key() != "oidc") {
      paths.push_back(snakeCase(field.key()));
      continue;
    }
    for (const auto& inner : objectAt(field.value())) paths.push_back("oidc." + snakeCase(inner.key()));
  }
  return join(paths, ",");
}

Call creationOf(const Name& name, const Json& fields) {
  Call call{.method = "POST", .name = {name.collection()}, .body = fields, .isWrite = true};
  if (name.isAccount()) {
    call.body = JsonObject{{"accountId", name.id().substr(0, name.id().find('@'))}, {"serviceAccount", fields}};
  } else {
    const char* parameter = name.isPool() ? "workloadIdentityPoolId" : "workloadIdentityPoolProviderId";
    call.suffix = "?" + http::encodeParameters({{parameter, name.id()}});
  }
  return call;
}

}  // namespace

Result<std::string> IamReader::projectNumber(const Name& project) const {
  return textAt(TRY(api_.call({.name = project}).during("reading project " + project.id())), "projectNumber");
}

Result<std::optional<Resource>> IamReader::find(const Name& name) const {
  Result<Json> found = api_.call({.name = name}).during("reading " + name.id());
  if (!found && found.error().status == 404 && found.error().code == "NOT_FOUND") return std::optional<Resource>();
  return std::optional(TRY(decode<Resource>(TRY(std::move(found)))));
}

Result<Policy> IamReader::policy(const Name& name) const {
  Call call{.method = "POST", .name = name, .suffix = ":getIamPolicy"};
  if (name.isProject()) {
    slot(call.body, "options.requestedPolicyVersion") = kPolicyVersion;
  } else {
    call.suffix += fmt::format("?options.requestedPolicyVersion={}", kPolicyVersion);
  }
  return Policy(TRY(api_.call(call).during("reading the IAM policy of " + name.id())));
}

Result<> IamWriter::create(const Name& name, const Json& fields) const {
  Result<Json> reply = api_.call(creationOf(name, fields));
  const bool isTaken = !reply && reply.error().code == "ALREADY_EXISTS";
  if (!reply && !isTaken) return reply.error();
  if (reply && !name.isAccount()) TRY(finish(*reply));
  // Until it can be read, the next look would find it missing and make it again.
  TRY(awaitVisible(name));
  if (isTaken) return Error{Fault::Stale, name.id() + " exists already"};
  return {};
}

Result<> IamWriter::update(const Name& name, const Json& fields) const {
  JsonObject rest = objectAt(fields);
  if (rest.stable_erase("state") != 0) TRY(write("POST", name, ":undelete", JsonObject()));
  if (name.isAccount() && rest.stable_erase("disabled") != 0) {
    TRY(write("POST", name, flagAt(fields, "disabled") ? ":disable" : ":enable", JsonObject()));
  }
  if (rest.empty()) return {};
  const std::string mask = updateMaskOf(rest);
  if (name.isAccount()) return write("PATCH", name, "", JsonObject{{"serviceAccount", rest}, {"updateMask", mask}});
  return write("PATCH", name, "?" + http::encodeParameters({{"updateMask", mask}}), rest);
}

Result<> IamWriter::remove(const Name& name) const {
  Result<> outcome = write("DELETE", name, "", nullptr);
  if (!outcome && outcome.error().code == "NOT_FOUND") return {};
  return outcome;
}

Result<> IamWriter::grant(const Name& name, const Grants& grants, bool isNew) const {
  return editPolicy(name, [&](Policy& policy) { return policy.grant(grants); }, isNew);
}

Result<> IamWriter::revoke(const Name& name, const Grants& grants) const {
  return editPolicy(name, [&](Policy& policy) { return policy.revoke(grants); }, false);
}

Result<> IamWriter::write(std::string method, const Name& name, std::string suffix, Json body) const {
  Json reply = TRY(api_.call({std::move(method), name, std::move(suffix), std::move(body), true}));
  return name.isAccount() ? Result<>() : finish(std::move(reply));
}

Result<> IamWriter::finish(Json operation) const {
  const Clock& clock = api_.clock();
  const Instant deadline = clock.monotonic() + kOperationLimit;
  const Name name{textAt(operation, "name")};
  for (int polls = 1; !flagAt(operation, "done"); ++polls) {
    if (clock.monotonic() >= deadline || !clock.sleep(backoff(polls, 250ms, 2s))) {
      return Error{Fault::Uncertain, "Google has not finished the operation"};
    }
    Result<Json> polled = api_.call({.name = name});
    if (!polled) return Error{Fault::Uncertain, "following the operation: " + polled.error().message};
    operation = std::move(*polled);
  }
  if (at(operation, "error").is_null()) return {};
  return refused("the operation failed: {}", textAt(operation, "error.message"));
}

Result<> IamWriter::awaitVisible(const Name& name) const {
  const auto read = [&]() -> Result<> {
    TRY(api_.call({.name = name}));
    return {};
  };
  return persist(api_.clock(), read, isUnseen);
}

Result<> IamWriter::editPolicy(const Name& name, const std::function<bool(Policy&)>& edit, bool isNew) const {
  const auto readAndWrite = [&]() -> Result<> {
    Policy policy = TRY(IamReader(api_).policy(name));
    // Without an etag, the write would replace whatever is there.
    if (textAt(policy.json(), "etag").empty()) return transient("the IAM policy of {} came without an etag", name.id());
    if (!edit(policy)) return {};
    Json body = JsonObject{{"policy", policy.json()}};
    slot(body, "policy.version") = kPolicyVersion;
    TRY(api_.call({"POST", name, ":setIamPolicy", std::move(body), true}));
    return {};
  };
  return persist(api_.clock(), readAndWrite, [isNew](const Error& error) {
    return error.status == 409 || namesUnseenAccount(error) || (isNew && isUnseen(error));
  });
}

}  // namespace davit::gcp
