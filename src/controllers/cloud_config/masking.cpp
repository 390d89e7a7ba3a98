#include "controllers/cloud_config/masking.hpp"

#include <re2/re2.h>

#include "base/text.hpp"
#include "base/yaml.hpp"
#include "controllers/cloud_config/gcfg.hpp"
#include "controllers/cloud_config/vsphere.hpp"

namespace davit::cloud_config {
namespace {

bool soundsSecret(std::string_view key) {
  static const RE2 reference("(?i)secret-?name(space)?|secrets-?directory|(auth|token)-?url");
  static const RE2 credential("(?i)pas+w|pass|pwd|secret|token|key|cred|user|auth|private");
  return RE2::PartialMatch(key, credential) && !RE2::FullMatch(key, reference);
}

bool holdsLogin(std::string_view value) {
  static const RE2 inUrl("://.*@");
  return RE2::PartialMatch(value, inUrl);
}

/// Masks one text after another, and marks each hidden value that differs from the one before at the same place.
class Masker {
 public:
  explicit Masker(const Platform& platform) : platform_(platform) {}

  std::optional<std::string> mask(std::string_view text) {
    former_ = std::exchange(hidden_, {});
    const Source source{withoutByteOrderMark(text)};
    if (trim(source.text).empty()) return std::string(text);
    if (text.size() > kMaxConfigSize) return std::nullopt;
    return source.looksLikeIni() ? maskIni(source) : maskTree(source);
  }

  [[nodiscard]] bool hidValues() const { return !hidden_.empty(); }

 private:
  [[nodiscard]] bool mayShow(std::string_view key, std::string_view value) const {
    return !soundsSecret(key) && !holdsLogin(value) && (platform_.knowsKey == nullptr || platform_.knowsKey(key));
  }

  /// Places are kept as hashes, since a long header would otherwise be copied for each of its keys.
  static std::size_t placeUnder(std::size_t parent, std::string_view key) {
    return parent * 31 + std::hash<std::string_view>()(key);
  }

  std::string_view hide(std::size_t place, std::string value) {
    Strings& values = hidden_[place];
    const Strings& former = former_[place];
    const bool changed = values.size() < former.size() && former[values.size()] != value;
    values.push_back(std::move(value));
    return changed ? "(sensitive, changed)" : "(sensitive)";
  }

  /// Keeps the layout, so that the diff is that of the real lines.
  std::optional<std::string> maskIni(const Source& source) {
    const auto sections = gcfg::parse(source);
    if (!sections) return std::nullopt;
    std::string masked;
    const char* copied = source.text.begin();
    const auto replace = [&](std::string_view written, std::string_view shown) {
      static const RE2 comment("[;#][^\r\n]*");
      std::string between(copied, written.begin());
      RE2::GlobalReplace(&between, comment, "; (comment hidden)");
      masked.append(between).append(shown);
      copied = written.end();
    };
    for (const gcfg::Section& section : *sections) {
      replace(section.written, section.written);
      const std::size_t place = placeUnder(0, section.written);
      for (const gcfg::Entry& entry : section.entries) replace(entry.written, maskIniEntry(entry, place));
    }
    replace(source.text.substr(source.text.size()), "");
    return masked;
  }

  std::string maskIniEntry(const gcfg::Entry& entry, std::size_t section) {
    // Without a value, the key itself may be a password that slipped onto a line of its own.
    const std::string value = entry.value.value_or("");
    if (value.find_first_not_of('=') == std::string::npos && !entry.written.ends_with(" =")) {
      return std::string(hide(section, std::string(entry.written)));
    }
    if (mayShow(entry.key, value)) return std::string(entry.written);
    const std::string_view lead = entry.written.substr(0, entry.written.find('=') + 1);
    return fmt::format("{} {}", lead, hide(placeUnder(section, entry.key), value));
  }

  std::optional<std::string> maskTree(const Source& source) {
    const auto documents = parseYaml(source.text, source.name);
    if (!documents || documents->size() != 1 || !documents->front().is_object()) return std::nullopt;
    const Result<Json> masked = maskValue(documents->front(), "", 0);
    if (!masked) return std::nullopt;
    return parseJson(source.text) ? toPrettyJson(*masked) + "\n" : toYaml(*masked, vsphere::kLineWidth);
  }

  /// `key` is that of the value, or of the list that it is in.
  Result<Json> maskValue(const Json& value, std::string_view key, std::size_t place) {
    if (soundsSecret(key) || (value.is_primitive() && !mayShow(key, textAt(value))))
      return Json(hide(place, toJson(value)));
    if (value.is_object()) return maskMap(value.get_object(), key == "vcenter", place);
    if (!value.is_array()) return value;
    JsonArray items;
    for (const Json& item : value.get_array()) items.push_back(TRY(maskValue(item, key, place)));
    return Json(std::move(items));
  }

  /// The keys of a map of vCenters are host names, whatever they sound like.
  Result<Json> maskMap(const JsonObject& map, bool isOfHosts, std::size_t place) {
    JsonObject masked;
    for (const auto& entry : map) {
      const std::string_view key = entry.key();
      if (isOfHosts && entry.value().is_null()) {
        masked[key] = nullptr;
        continue;
      }
      // Such a key is a key and its value run together, in text that only happens to parse.
      if (!isOfHosts && key.find_first_of(" :=") != std::string_view::npos) return invalid("not a name");
      masked[key] = TRY(maskValue(entry.value(), isOfHosts ? "" : key, placeUnder(place, key)));
    }
    return Json(std::move(masked));
  }

  const Platform& platform_;
  std::map<std::size_t, Strings> hidden_;
  std::map<std::size_t, Strings> former_;
};

}  // namespace

MaskedChange maskChange(const Platform& platform, std::string_view before, std::string_view after) {
  Masker masker(platform);
  MaskedChange change{masker.mask(before), masker.mask(after)};
  if (!change.after) return change;
  // JSON is shown indented, but has no comments to hide.
  change.hidesAnything = parseJson(after) ? masker.hidValues() : change.after != after;
  if (before != after && change.before == change.after) *change.after += "(comments or layout changed)\n";
  return change;
}

bool isCertificateBundle(std::string_view text) {
  static const RE2 bundle(R"((\s*-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----)+\s*)");
  return RE2::FullMatch(text, bundle);
}

}  // namespace davit::cloud_config
