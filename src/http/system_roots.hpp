#pragma once

#include <string>

namespace davit::http {

/// The file in which this system keeps the certificates that it trusts, or nothing if it has none. libcurl knows only
/// the place of the system that built it, and the tarball takes it to others.
std::string findSystemRoots();

}  // namespace davit::http
