#pragma once

#include <functional>
#include <memory>

#include "aws/credentials.hpp"
#include "aws/query.hpp"
#include "base/clock.hpp"
#include "base/environment.hpp"
#include "http/transport.hpp"

namespace davit::aws {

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

  /// `sendQuery`, signed and within the account's rate limit.
  [[nodiscard]] Result<Json> call(const Call& call) const;

 private:
  friend class Cloud;
  struct Shared;
  using Fetch = std::function<Result<Credentials>()>;

  Session(std::shared_ptr<Shared> shared, std::string region, std::string key, Fetch fetch);
  /// Calls `use` with the credentials, and once more with new ones if AWS says that those have ended early.
  template <class T, class Use>
  Result<T> withKeys(const Use& use) const;
  [[nodiscard]] Result<Caller> callerOf(const Credentials& keys) const;

  std::shared_ptr<Shared> shared_;
  std::string region_;
  std::string key_;  ///< Equal for sessions that may share credentials.
  Fetch fetch_;
};

/// Where sessions come from, and what they share. Making it, or a session, contacts nothing. Any thread may call.
class Cloud {
 public:
  struct Options {
    int requestsPerSecond = 20;  ///< For each service in each account. Four seconds' worth may go at once.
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
