#pragma once

#include <mutex>

#include "base/clock.hpp"
#include "kube/kubeconfig.hpp"

namespace davit::kube {

/// Keeps a cluster's credentials fresh: files are read again every minute, and an exec plugin runs again when its
/// answer expires. Any thread may call; one plugin runs at a time.
class Login {
 public:
  struct Credentials {
    std::shared_ptr<const http::Route> route;
    http::Headers headers;
  };

  Login(ClusterAccess access, Environment environment, const Clock& clock);

  [[nodiscard]] const std::string& server() const { return access_.server; }
  Result<std::shared_ptr<const Credentials>> current();
  /// After a 401. False if fetching them again cannot give anything new.
  bool discard(const std::shared_ptr<const Credentials>& rejected);

 private:
  Result<> refresh();

  const ClusterAccess access_;
  const Environment environment_;
  const Clock& clock_;
  std::mutex mutex_;
  std::shared_ptr<const Credentials> credentials_;
  TimePoint freshUntil_;
};

}  // namespace davit::kube
