#include "kube/login.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "http/proxy.hpp"

namespace davit::kube {
namespace {

constexpr Duration kRereadPeriod = 1min;

Result<std::string> contentOf(const Material& material) {
  if (material.file.empty()) return material.data;
  std::string content = TRY(readFile(material.file));
  if (trim(content).empty()) return refused("{} is empty", material.file);
  return content;
}

/// The `status` of the plugin's ExecCredential.
Result<Json> askPlugin(const ExecPlugin& plugin, const Environment& environment) {
  const bool interactive = plugin.interactiveMode != "Never" && isatty(STDIN_FILENO) != 0;
  if (plugin.interactiveMode == "Always" && !interactive) return refused("it needs a terminal");
  Json question = JsonObject{{"apiVersion", plugin.apiVersion}, {"kind", "ExecCredential"}};
  slot(question, "spec.interactive") = interactive;
  if (!plugin.clusterInfo.is_null()) slot(question, "spec.cluster") = plugin.clusterInfo;

  Invocation invocation{plugin.arguments, environment, interactive, interactive ? 10min : 1min};
  for (const auto& [name, value] : plugin.variables) invocation.environment.variables[name] = value;
  invocation.environment.variables["KUBERNETES_EXEC_INFO"] = toJson(question);
  const Result<std::string> output = runProgram(invocation);
  if (!output && !plugin.installHint.empty())
    return refused("{}; {}", output.error().message, trim(plugin.installHint));

  const Json answer = parseJson(TRY(output)).value_or(Json());
  if (textAt(answer, "apiVersion") != plugin.apiVersion)
    return refused("it did not print an ExecCredential of {}", plugin.apiVersion);
  const bool hasCertificate = !textAt(answer, "status.clientCertificateData").empty();
  const bool hasKey = !textAt(answer, "status.clientKeyData").empty();
  if (hasCertificate != hasKey || (!hasKey && textAt(answer, "status.token").empty())) {
    return refused("it gave neither a token nor a certificate with its key");
  }
  return at(answer, "status");
}

}  // namespace

Login::Login(ClusterAccess access, Environment environment, const Clock& clock)
    : access_(std::move(access)), environment_(std::move(environment)), clock_(clock) {}

Result<std::shared_ptr<const Login::Credentials>> Login::current() {
  const std::lock_guard lock(mutex_);
  if (credentials_ && clock_.now() < freshUntil_) return credentials_;
  // A file that is being replaced may be missing for a moment, and what it held before still works.
  if (Result<> refreshed = refresh(); !refreshed && (!credentials_ || access_.exec)) return refreshed.error();
  return credentials_;
}

bool Login::discard(const std::shared_ptr<const Credentials>& rejected) {
  const std::lock_guard lock(mutex_);
  if (rejected == credentials_) freshUntil_ = TimePoint::min();
  return access_.exec || !access_.token.file.empty() || !access_.certificate.file.empty();
}

Result<> Login::refresh() {
  // Not left to libcurl, which would hold NO_PROXY against tls-server-name instead of the server's own name.
  const std::string usualProxy = http::proxyFor(TRY(http::parseUrl(access_.server)), environment_);
  http::Route route{.caBundle = TRY(contentOf(access_.ca)),
                    .clientCertificate = TRY(contentOf(access_.certificate)),
                    .clientKey = TRY(contentOf(access_.key)),
                    .serverName = access_.serverName,
                    .insecure = access_.insecure,
                    .proxy = access_.proxy.value_or(usualProxy)};
  std::string token = TRY(contentOf(access_.token));
  TimePoint until = clock_.now() + kRereadPeriod;
  if (access_.exec) {
    const Json status = TRY(askPlugin(*access_.exec, environment_).during("the kubeconfig's exec plugin"));
    token = textAt(status, "token");
    route.clientCertificate = textAt(status, "clientCertificateData");
    route.clientKey = textAt(status, "clientKeyData");
    until = parseTime(textAt(status, "expirationTimestamp")).value_or(TimePoint::max());
  }
  Credentials fresh{std::make_shared<const http::Route>(std::move(route)), access_.headers};
  if (!token.empty()) fresh.headers.emplace_back("Authorization", fmt::format("Bearer {}", trim(token)));
  credentials_ = std::make_shared<const Credentials>(std::move(fresh));
  freshUntil_ = until;
  return {};
}

}  // namespace davit::kube
