#pragma once

#include <functional>
#include <memory>

#include "aws/credentials.hpp"
#include "aws/service.hpp"
#include "base/clock.hpp"
#include "base/environment.hpp"
#include "http/transport.hpp"
#include "http/url.hpp"

namespace davit::aws {

/// One action of the Query protocol.
struct Call {
  Service service;
  std::string action;
  http::Parameters parameters;
  /// Error codes to retry for a few seconds, because the service may not have caught up with an earlier write.
  Strings settling;
};

/// One set of credentials in one region. A small value: the credentials themselves are fetched when first needed,
/// shared with every session like it, and renewed before they expire. Any thread may call.
class Session {
 public:
  /// The same region, as a role that this session assumes. Contacts nothing.
  [[nodiscard]] Session assuming(const RoleRequest& role) const;

  [[nodiscard]] const std::string& region() const { return region_; }
  [[nodiscard]] Result<Credentials> credentials() const;
  /// Asked of STS once for each access key.
  [[nodiscard]] Result<Caller> caller() const;

  /// Signs and sends, within the account's rate limit, and retries throttling and faults that may pass. Gives the
  /// content of the reply as `parseReply` does. An Error has the service's `code`.
  [[nodiscard]] Result<Json> call(const Call& call) const;

 private:
  friend class Cloud;
  struct Shared;
  using Fetch = std::function<Result<Credentials>()>;

  Session(std::shared_ptr<Shared> shared, std::string region, std::string key, Fetch fetch);
  [[nodiscard]] Result<Json> send(const Call& call, const std::string& account) const;

  std::shared_ptr<Shared> shared_;
  std::string region_;
  std::string key_;  ///< Equal for sessions that may share credentials.
  Fetch fetch_;
};

/// Where sessions come from, and what they share. Making it, or a session, contacts nothing. Any thread may call.
class Cloud {
 public:
  struct Options {
    int requestsPerSecond = 15;  ///< For each service in each account. Four seconds' worth may go at once.
  };

  /// The references must outlive it and its sessions.
  Cloud(http::Transport& transport, const Clock& clock, const Environment& environment, Options options);

  // An empty region means that of the environment or the profile.

  /// The process's own credentials, from the standard chain.
  [[nodiscard]] Result<Session> ownSession(const std::string& region) const;
  [[nodiscard]] Result<Session> sessionWith(const Credentials& keys, const std::string& region) const;

 private:
  std::shared_ptr<Session::Shared> shared_;
};

}  // namespace davit::aws
