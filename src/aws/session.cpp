#include "aws/session.hpp"

#include "aws/sources.hpp"
#include "aws/sts.hpp"
#include "base/crypto.hpp"
#include "base/memo.hpp"

namespace davit::aws {
namespace {

constexpr int kBurstSeconds = 4;

/// Stands for the values in a cache's keys, which should hold no secret.
std::string fingerprint(const Strings& values) { return toHex(sha256(toJson(toArray(values)))); }

std::string fingerprint(const Credentials& keys) {
  return fingerprint(Strings{keys.accessKeyId, keys.secretAccessKey, keys.sessionToken});
}

/// Keys that never expire are looked up again too, since the file that they came from may have been replaced.
TimePoint renewalTime(const Credentials& keys, TimePoint now) {
  if (keys.expires == TimePoint::max()) return now + 15min;
  return keys.expires - std::min<TimePoint::duration>(5min, (keys.expires - now) / 2);
}

bool saysKeysAreDead(const Error& error) {
  return error.code == "ExpiredToken" || error.code == "InvalidClientTokenId";
}

}  // namespace

struct Session::Shared {
  http::Transport& transport;
  const Clock& clock;
  const Environment& environment;
  Cloud::Options options;
  Memo<std::shared_ptr<const Config>> configs{clock};
  Memo<Credentials> credentials{clock};
  Memo<Caller> callers{clock};
  Memo<std::shared_ptr<http::RateLimiter>> limiters{clock};

  Result<std::shared_ptr<const Config>> config() {
    return configs.get({}, [this]() -> Result<Expiring<std::shared_ptr<const Config>>> {
      auto loaded = std::make_shared<const Config>(TRY(Config::load(environment)));
      return Expiring<std::shared_ptr<const Config>>{std::move(loaded), clock.now() + 10s};
    });
  }

  Result<std::shared_ptr<http::RateLimiter>> limiter(const std::string& key) {
    return limiters.get(key, [this]() -> Result<Expiring<std::shared_ptr<http::RateLimiter>>> {
      const int rate = options.requestsPerSecond;
      return Expiring<std::shared_ptr<http::RateLimiter>>{
          std::make_shared<http::RateLimiter>(clock, rate, rate * kBurstSeconds)};
    });
  }

  Result<Channel> channel(const Service& service, const std::string& region, const Credentials* keys) {
    return Channel{transport, clock, TRY(endpointOf(service, region, *TRY(config()))), keys};
  }

  /// `first`, unless it is empty.
  static Result<std::string> regionAmong(const std::string& first, const std::string& second) {
    if (first.empty() && second.empty())
      return refused("no AWS region is set; set AWS_REGION, or region in the profile");
    return first.empty() ? second : first;
  }
};

Session::Session(std::shared_ptr<Shared> shared, std::string region, std::string key, Fetch fetch)
    : shared_(std::move(shared)), region_(std::move(region)), key_(std::move(key)), fetch_(std::move(fetch)) {}

template <class T, class Use>
Result<T> Session::withKeys(const Use& use) const {
  const Credentials keys = TRY(credentials());
  Result<T> outcome = use(keys);
  if (outcome || !saysKeysAreDead(outcome.error())) return outcome;
  shared_->credentials.forget(key_);
  const Credentials renewed = TRY(credentials());
  return fingerprint(renewed) == fingerprint(keys) ? outcome : use(renewed);
}

Session Session::assuming(const RoleRequest& role) const {
  const std::string key =
      fingerprint(Strings{key_, region_, role.roleArn, role.sessionName, std::to_string(role.durationSeconds),
                          role.externalId, role.inlinePolicy, fingerprint(role.policyArns)});
  // The source's credentials are asked for at each renewal, so every link of a chain stays fresh.
  return {shared_, region_, key, [source = *this, role] {
            return source.withKeys<Credentials>([&](const Credentials& keys) -> Result<Credentials> {
              return assumeRole(TRY(source.shared_->channel(kSts, source.region_, &keys)), role);
            });
          }};
}

Result<Credentials> Session::credentials() const {
  return shared_->credentials.get(key_, [this]() -> Result<Expiring<Credentials>> {
    const Credentials keys = TRY(fetch_());
    return Expiring<Credentials>{keys, renewalTime(keys, shared_->clock.now())};
  });
}

Result<Caller> Session::callerOf(const Credentials& keys) const {
  // One region's refusal, as when it is not enabled, must not be shared with those who ask in another.
  return shared_->callers.get(region_ + fingerprint(keys), [&]() -> Result<Expiring<Caller>> {
    const Caller caller = TRY(getCallerIdentity(TRY(shared_->channel(kSts, region_, &keys))));
    return Expiring<Caller>{caller, std::min(keys.expires, shared_->clock.now() + 12h)};
  });
}

Result<Caller> Session::caller() const {
  return withKeys<Caller>([this](const Credentials& keys) { return callerOf(keys); });
}

Result<Json> Session::call(const Call& call) const {
  return withKeys<Json>([&](const Credentials& keys) -> Result<Json> {
    const Caller caller = TRY(callerOf(keys));
    Channel channel = TRY(shared_->channel(call.service, region_, &keys));
    const auto limiter = TRY(
        shared_->limiter(fmt::format("{} {} {}", caller.account, call.service.name, channel.endpoint.signingRegion)));
    channel.limiter = limiter.get();
    return sendQuery(channel, call);
  });
}

Cloud::Cloud(http::Transport& transport, const Clock& clock, const Environment& environment, Options options)
    : shared_(new Session::Shared{transport, clock, environment, options}) {}

Result<Session> Cloud::ownSession(const std::string& region) const {
  const std::string ownRegion = TRY(shared_->config())->region();
  // The process logs in where it was told to, not where a manifest points.
  const std::string home = TRY(Session::Shared::regionAmong(ownRegion, region));
  return Session(shared_, region.empty() ? home : region, "own " + home,
                 [shared = shared_, home]() -> Result<Credentials> {
                   const Chain chain = TRY(chooseChain(*TRY(shared->config())));
                   return fetchCredentials(chain, TRY(shared->channel(kSts, home, nullptr)), shared->environment);
                 });
}

Result<Session> Cloud::sessionWith(const Credentials& keys, const std::string& region) const {
  const std::string chosen = TRY(Session::Shared::regionAmong(region, TRY(shared_->config())->region()));
  return Session(shared_, chosen, fingerprint(keys), [keys] { return keys; });
}

}  // namespace davit::aws
