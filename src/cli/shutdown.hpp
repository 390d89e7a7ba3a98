#pragma once

#include <stop_token>

/// What SIGINT and SIGTERM do. Until `stopGracefully` is called they end the process at once.
namespace davit::cli::shutdown {

/// Call first in main, before any thread starts.
void install();

/// From now on a signal only requests the returned stop, so that steps under way can finish. A second signal, or a
/// grace period of 20 s, then aborts.
std::stop_token stopGracefully();
/// Cuts every request and every sleep short.
std::stop_token abortToken();
/// Stops and aborts, without a signal.
void abortNow();

}  // namespace davit::cli::shutdown
