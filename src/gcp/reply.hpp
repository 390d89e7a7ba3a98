#pragma once

#include "http/transport.hpp"

namespace davit::gcp {

/// The JSON of a good reply. A bad one becomes an Error with Google's message and status name as its code, or with
/// those of OAuth.
Result<Json> readReply(const http::Response& response, bool isWrite);

}  // namespace davit::gcp
