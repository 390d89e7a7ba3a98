#include "ocm/site.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "http/url.hpp"

namespace davit::ocm {
namespace {

struct KnownSite {
  std::string_view apiUrl;
  std::string_view jumpAccount;
  std::string_view sso = "https://sso.redhat.com/auth";
  std::string_view clientId = "cloud-services";

  [[nodiscard]] std::string tokenUrl() const {
    return fmt::format("{}/realms/redhat-external/protocol/openid-connect/token", sso);
  }
};

constexpr std::array<KnownSite, 7> kRedHatSites{{
    {kProductionUrl, "710019948333"},
    {"https://api.stage.openshift.com", "644306948063"},
    {"https://api.integration.openshift.com", "896164604406"},
    {"https://api.openshiftusgov.com", "448648337690", "https://sso.openshiftusgov.com", "console-dot"},
    {"https://api.stage.openshiftusgov.com", "448870092490", "https://sso.stage.openshiftusgov.com", "console-dot"},
    {"https://api01.stage.openshiftusgov.com", "448870092490", "https://sso01.stage.openshiftusgov.com", "console-dot"},
    {"https://api.int.openshiftusgov.com", "449053620653", "https://sso.int.openshiftusgov.com", "console-dot"},
}};

constexpr std::array<std::string_view, 3> kDeveloperUrls{"http://localhost:8000", "http://localhost:9000",
                                                         "https://clusters-service.apps-crc.testing"};
constexpr std::string_view kDeveloperJumpAccount = "765374464689";

}  // namespace

Result<std::string> canonicalUrl(std::string_view text) {
  http::Url url = TRY(http::parseUrl(trim(text)));
  if (!url.query.empty() || !url.fragment.empty()) return invalid("the URL may have neither a query nor a fragment");
  if (url.port == (url.scheme == "https" ? "443" : "80")) url.port.clear();
  return url.origin() + url.path;
}

Site siteAt(const std::string& apiUrl) {
  const auto* found = std::ranges::find(kRedHatSites, apiUrl, &KnownSite::apiUrl);
  const KnownSite other{.jumpAccount = contains(kDeveloperUrls, apiUrl) ? kDeveloperJumpAccount : ""};
  const KnownSite& site = found != kRedHatSites.end() ? *found : other;
  return {apiUrl, site.tokenUrl(), std::string(site.clientId), std::string(site.jumpAccount)};
}

bool isRedHatApi(std::string_view url) {
  return std::ranges::any_of(kRedHatSites, [&](const KnownSite& site) { return site.apiUrl == url; });
}

bool isRedHatSso(std::string_view url) {
  return std::ranges::any_of(kRedHatSites, [&](const KnownSite& site) { return site.tokenUrl() == url; });
}

}  // namespace davit::ocm
