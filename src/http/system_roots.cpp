#include "http/system_roots.hpp"

#include <unistd.h>

#include <array>

namespace davit::http {
namespace {

constexpr std::array kRootFiles = {
    "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Alpine
    "/etc/pki/tls/certs/ca-bundle.crt",                   // RHEL
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // The same, where the link above is missing
    "/etc/ssl/ca-bundle.pem",                             // SUSE
};

}  // namespace

std::string findSystemRoots() {
  for (const char* file : kRootFiles) {
    if (::access(file, R_OK) == 0) return file;
  }
  return "";
}

}  // namespace davit::http
