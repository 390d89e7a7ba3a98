#include "gcp/names.hpp"

#include "http/url.hpp"

namespace davit::gcp {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view kDigits = "0123456789";

bool isMadeOf(std::string_view text, std::string_view alphabet) {
  return !text.empty() && text.find_first_not_of(alphabet) == std::string_view::npos;
}

std::string checkLabel(std::string_view text, std::size_t shortest, std::size_t longest) {
  if (text.size() >= shortest && text.size() <= longest && isMadeOf(text.substr(0, 1), kLetters) &&
      isMadeOf(text, "abcdefghijklmnopqrstuvwxyz0123456789-") && !text.ends_with('-')) {
    return {};
  }
  return fmt::format(
      "must be {} to {} lower-case letters, digits and hyphens, start with a letter and not end in a hyphen", shortest,
      longest);
}

}  // namespace

Name Name::project(std::string_view id) { return {"projects/" + http::percentEncode(id)}; }

Name Name::pool(std::string_view id) const {
  return {path + "/locations/global/workloadIdentityPools/" + http::percentEncode(id)};
}

Name Name::provider(std::string_view id) const { return {path + "/providers/" + http::percentEncode(id)}; }

Name Name::account(std::string_view email) const { return {path + "/serviceAccounts/" + http::percentEncode(email)}; }

std::string Name::id() const { return http::percentDecode(path.substr(path.rfind('/') + 1)); }

std::string accountEmail(std::string_view accountId, std::string_view project) {
  return fmt::format("{}@{}.iam.gserviceaccount.com", accountId, project);
}

std::string checkProjectId(std::string_view id) { return checkLabel(id, 6, 30); }

std::string checkProjectNumber(std::string_view number) {
  return isMadeOf(number, kDigits) && number.size() <= 25 ? "" : "must be 1 to 25 digits";
}

std::string checkRegion(std::string_view region) {
  const std::size_t hyphen = region.find('-');
  const std::size_t digit = region.find_first_of(kDigits);
  const bool fits =
      hyphen < digit && digit < region.size() && region.size() <= 63 && isMadeOf(region.substr(0, hyphen), kLetters) &&
      isMadeOf(region.substr(hyphen + 1, digit - hyphen - 1), kLetters) && isMadeOf(region.substr(digit), kDigits);
  return fits ? "" : "must be a region such as europe-west4";
}

std::string checkZone(std::string_view zone, std::string_view region) {
  const bool fits = checkComputeName(zone).empty() && zone != region && zone.substr(0, zone.rfind('-')) == region;
  return fits ? "" : fmt::format("must be a zone such as {}-b", region);
}

std::string checkComputeName(std::string_view name) { return checkLabel(name, 1, 63); }

std::string checkFederationId(std::string_view id) {
  return id.starts_with("gcp-") ? "must not start with gcp-, which Google reserves" : checkLabel(id, 4, 32);
}

std::string checkAccountEmail(std::string_view email, std::string_view project) {
  const std::string_view id = email.substr(0, email.find('@'));
  if (email != accountEmail(id, project)) return "must have the form " + accountEmail("NAME", project);
  const std::string flaw = checkLabel(id, 6, 30);
  return flaw.empty() ? flaw : "has a name before the @ that " + flaw;
}

}  // namespace davit::gcp
