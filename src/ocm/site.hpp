#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace davit::ocm {

inline constexpr std::string_view kProductionUrl = "https://api.openshift.com";

/// One installation of OCM.
struct Site {
  std::string apiUrl;
  std::string tokenUrl;
  std::string clientId;     ///< The SSO client that offline tokens were issued to.
  std::string jumpAccount;  ///< The AWS account from which Red Hat assumes a cluster's roles. Empty if unknown.
};

/// The one spelling of a URL, so that two can be compared. Refuses a query and a fragment.
Result<std::string> canonicalUrl(std::string_view text);

/// What is known of the OCM at a canonical URL. An unknown one has production's SSO and no jump account.
Site siteAt(const std::string& apiUrl);

// Whether Red Hat serves this canonical URL. Developers' installations, such as the one on localhost, do not count.
bool isRedHatApi(std::string_view url);
bool isRedHatSso(std::string_view url);

}  // namespace davit::ocm
