#include "cli/shutdown.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace davit::cli::shutdown {
namespace {

/// Kubernetes kills a pod 30 s after it has asked it to stop.
constexpr timespec kGracePeriod{.tv_sec = 20};

struct State {
  std::atomic<bool> graceful = false;
  std::stop_source stop;
  std::stop_source abort;
};

State& state() {
  static auto* const forever = new State;  // The signal thread outlives main.
  return *forever;
}

void awaitSignals(sigset_t signals) {
  int signal = 0;
  sigwait(&signals, &signal);
  if (!state().graceful) _exit(128 + signal);
  state().stop.request_stop();
  TEMP_FAILURE_RETRY(sigtimedwait(&signals, nullptr, &kGracePeriod));
  state().abort.request_stop();
  sigwait(&signals, &signal);
  _exit(128 + signal);
}

}  // namespace

void install() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(awaitSignals, signals).detach();
}

std::stop_token stopGracefully() {
  state().graceful = true;
  return state().stop.get_token();
}

std::stop_token abortToken() { return state().abort.get_token(); }

void abortNow() {
  state().abort.request_stop();
  state().stop.request_stop();
}

}  // namespace davit::cli::shutdown
