#include "base/text.hpp"
#include "controllers/cloud_config/conversion.hpp"
#include "controllers/cloud_config/ini_layout.hpp"

namespace davit::cloud_config {
namespace {

std::string tidyComment(std::string_view comment) {
  return comment.empty() ? "" : fmt::format("{} {}\n", comment.front(), trim(comment.substr(1)));
}

std::size_t commentStart(std::string_view text) {
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && (text[i] == '#' || text[i] == ';')) {
      return i;
    }
  }
  return text.size();
}

/// Upstream drops a value's quotes. Here they stay where the provider would misread it without them.
std::string_view withoutNeedlessQuotes(std::string_view value) {
  if (value.size() < 2 || value.front() != value.back() || (value.front() != '"' && value.front() != '\''))
    return value;
  const std::string_view inner = value.substr(1, value.size() - 2);
  const bool isNeeded =
      inner != trim(inner) || inner.find_first_of("\"\\;#") != std::string_view::npos || contains(inner, value.front());
  return isNeeded ? value : inner;
}

/// The provider ignores the letter case of a section's name, but not that of a subsection in quotes.
std::string foldedHeader(std::string_view header) {
  const std::string_view name = header.substr(0, header.find('"'));
  return lowerCase(name).append(header.substr(name.size()));
}

/// INI with names of any shape, which keeps its order, comments and repeated keys.
class LooseIni {
 public:
  Result<> read(const Source& source) {
    TRY(source.refuseUtf16());
    const Strings lines = split(withoutByteOrderMark(source.text), '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const Position position{static_cast<int>(i + 1), 1};
      std::string line(trim(lines[i]));
      for (const bool isComment = commentStart(line) == 0;
           !isComment && line.ends_with('\\') && i + 1 < lines.size();) {
        line.pop_back();
        line += trim(lines[++i]);
      }
      TRY(readLine(line).during(position.in(source.name)));
    }
    return {};
  }

  /// The lines of a section, which is added if absent.
  std::vector<IniLine>& linesOf(const std::string& header) { return blocks_[indexOf(header)].lines; }

  std::string textWithout(std::string_view header) && {
    std::erase_if(blocks_, [&](const IniBlock& block) { return foldedHeader(block.header) == foldedHeader(header); });
    return layOutIni(blocks_) + comments_;
  }

 private:
  std::size_t indexOf(const std::string& header) {
    const auto [entry, isNew] = indexes_.try_emplace(foldedHeader(header), blocks_.size());
    if (isNew) blocks_.push_back({header});
    return entry->second;
  }

  Result<> readLine(std::string_view line) {
    const std::size_t end = commentStart(line);
    comments_ += tidyComment(line.substr(end));
    line = trim(line.substr(0, end));
    if (line.empty()) return {};
    if (line.starts_with('[')) {
      if (!line.ends_with(']')) return invalid("a header must end with ]");
      current_ = indexOf(std::string(line));
      blocks_[current_].comments += std::exchange(comments_, {});
      return {};
    }
    const std::size_t sign = line.find_first_of("=:");
    if (sign == 0 || sign == std::string_view::npos) return invalid("expected a header, or a key, = and a value");
    blocks_[current_].lines.push_back({std::string(trim(line.substr(0, sign))),
                                       std::string(withoutNeedlessQuotes(trim(line.substr(sign + 1)))),
                                       std::exchange(comments_, {})});
    return {};
  }

  std::vector<IniBlock> blocks_{1};
  std::map<std::string, std::size_t> indexes_;
  std::size_t current_ = 0;
  std::string comments_;  ///< Those that wait for the next header or key.
};

/// The provider reads keys in any letter case.
bool hasKey(const IniLine& line, std::string_view key) { return lowerCase(line.key) == key; }

void removeKey(std::vector<IniLine>& lines, std::string_view key) {
  std::erase_if(lines, [&](const IniLine& line) { return hasKey(line, key); });
}

void defaultKey(std::vector<IniLine>& lines, const std::string& key, const std::string& value) {
  if (std::ranges::none_of(lines, [&](const IniLine& line) { return hasKey(line, key); }))
    lines.push_back({key, value});
}

void forceKey(std::vector<IniLine>& lines, const std::string& key, const std::string& value) {
  defaultKey(lines, key, value);
  for (IniLine& line : lines) {
    if (hasKey(line, key)) line.value = value;
  }
}

/// Removes a setting of the in-tree provider, unless that would ignore the user's choice.
Result<> retireKey(std::vector<IniLine>& lines, std::string_view key, std::string_view usual) {
  for (const IniLine& line : lines) {
    if (!hasKey(line, key) || line.value == usual) continue;
    return invalid("[Global] {} must be {}, or be left out", key, usual.empty() ? "empty" : usual);
  }
  removeKey(lines, key);
  return {};
}

}  // namespace

Result<std::string> convertOpenStack(const Source& source, const Cluster& /*cluster*/, Remarks& /*remarks*/) {
  LooseIni ini;
  TRY(ini.read(source));

  std::vector<IniLine>& global = ini.linesOf("[Global]");
  TRY(retireKey(global, "secret-name", "openstack-credentials").during(source.name));
  TRY(retireKey(global, "secret-namespace", "kube-system").during(source.name));
  TRY(retireKey(global, "kubeconfig-path", "").during(source.name));
  forceKey(global, "use-clouds", "true");
  forceKey(global, "clouds-file", "/etc/openstack/secret/clouds.yaml");
  forceKey(global, "cloud", "openstack");

  std::vector<IniLine>& loadBalancer = ini.linesOf("[LoadBalancer]");
  removeKey(loadBalancer, "use-octavia");
  defaultKey(loadBalancer, "max-shared-lb", "1");
  defaultKey(loadBalancer, "manage-security-groups", "true");
  return std::move(ini).textWithout("[BlockStorage]");
}

}  // namespace davit::cloud_config
