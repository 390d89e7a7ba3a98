#include "aws/config.hpp"

#include "base/files.hpp"
#include "base/string_map.hpp"
#include "base/text.hpp"

namespace davit::aws {
namespace {

/// Beyond any real one. Each nested setting's name has a copy of it.
constexpr std::size_t kLongestParentKey = 100;

/// A line ends in LF, CRLF or CR.
std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::string profileSection(std::string_view name) { return fmt::format("profile {}", name); }

std::string_view unquoted(std::string_view text) {
  const bool isQuoted =
      text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return isQuoted ? text.substr(1, text.size() - 2) : text;
}

/// Profiles are `[name]` in the credentials file, and `[profile name]` or `[default]` in the config file.
std::string sectionOf(std::string_view heading, ConfigFile kind) {
  if (kind == ConfigFile::Credentials || heading == "default") return profileSection(heading);
  const std::size_t gap = std::min(heading.find_first_of(" \t"), heading.size());
  return fmt::format("{} {}", heading.substr(0, gap), unquoted(trim(heading.substr(gap))));
}

/// A comment may follow a value, after white space.
std::string_view withoutComment(std::string_view value) {
  for (const std::string_view mark : {" #", " ;", "\t#", "\t;"}) value = value.substr(0, value.find(mark));
  return trim(value);
}

Result<> loadFile(const Environment& environment, std::string_view variable, std::string_view usualName,
                  ConfigFile kind, Sections& sections) {
  std::string path = environment.get(variable, fmt::format("~/.aws/{}", usualName));
  if (path.starts_with("~/")) {
    if (environment.get("HOME").empty()) return {};
    path.replace(0, 1, environment.get("HOME"));
  }
  return parseConfigFile(TRY(readFileIfPresent(path)).value_or(""), path, kind, sections);
}

}  // namespace

Result<> parseConfigFile(std::string_view text, std::string_view name, ConfigFile kind, Sections& sections) {
  text = withoutByteOrderMark(text);
  if (contains(text, '\0')) return refused("{}:1: this is not UTF-8 text; save the file as UTF-8", name);
  StringMap* section = nullptr;
  std::string parent;  // The setting with no value that deeper lines belong to.
  std::size_t parentIndent = 0;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view raw = takeLine(text);
    const std::string_view line = trim(raw);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[') && contains(line, ']')) {
      section = &sections[sectionOf(trim(line.substr(1, line.find(']') - 1)), kind)];
      parent.clear();
      continue;
    }
    const std::size_t equals = line.find('=');
    // The line may hold a key, so the message does not repeat it.
    if (equals == std::string_view::npos) return refused("{}:{}: expected [section] or name = value", name, number);
    if (section == nullptr) return refused("{}:{}: a setting must follow a heading such as [default]", name, number);

    const std::string key = lowerCase(trim(line.substr(0, equals)));
    const std::string_view value = withoutComment(line.substr(equals + 1));
    const std::size_t indent = raw.find_first_not_of(" \t");
    const bool nested = !parent.empty() && indent > parentIndent;
    // A command's quotes are for the shell.
    (*section)[nested ? parent + "." + key : key] = key == "credential_process" ? value : unquoted(value);
    if (nested) continue;
    parent = value.empty() ? shorten(key, kLongestParentKey) : "";
    parentIndent = indent;
  }
  return {};
}

Result<Config> Config::load(const Environment& environment) {
  Config config{environment};
  TRY(loadFile(environment, "AWS_CONFIG_FILE", "config", ConfigFile::Config, config.sections));
  TRY(loadFile(environment, "AWS_SHARED_CREDENTIALS_FILE", "credentials", ConfigFile::Credentials, config.sections));
  if (config.profileName() != "default" && config.profile(config.profileName()) == nullptr) {
    return refused("AWS profile {} is in neither the config nor the credentials file; check AWS_PROFILE",
                   config.profileName());
  }
  return config;
}

std::string Config::profileName() const {
  return environment.get("AWS_PROFILE", environment.get("AWS_DEFAULT_PROFILE", "default"));
}

const StringMap* Config::profile(std::string_view name) const {
  const auto found = sections.find(profileSection(name));
  return found == sections.end() ? nullptr : &found->second;
}

std::string Config::lookUp(std::string_view section, std::string_view key) const {
  const auto found = sections.find(section);
  return found == sections.end() ? "" : valueAt(found->second, key).value_or("");
}

std::string Config::setting(std::string_view variable, std::string_view key) const {
  return environment.get(variable, lookUp(profileSection(profileName()), key));
}

bool Config::isOn(std::string_view variable, std::string_view key) const {
  return lowerCase(setting(variable, key)) == "true";
}

std::string Config::region() const { return environment.get("AWS_REGION", setting("AWS_DEFAULT_REGION", "region")); }

}  // namespace davit::aws
