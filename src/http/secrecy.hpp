#pragma once

#include "http/transport.hpp"

namespace davit::http {

/// Takes the request's credentials and passwords out of a failure's body. A service or a gateway may quote what it
/// refuses, and its words end up in logs, conditions and events.
void hideEchoes(const Request& request, Response& failure);

}  // namespace davit::http
