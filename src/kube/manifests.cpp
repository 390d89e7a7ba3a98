#include "kube/manifests.hpp"

#include <filesystem>

#include "base/text.hpp"

namespace davit::kube {
namespace {

/// Beyond any real kind or apiVersion. Each item of a list gets a copy of the list's.
constexpr std::size_t kLongestTypeName = 400;

Result<> addFolder(const std::string& folder, ManifestFiles& found) {
  Strings files;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    std::error_code unreadable;  // Reading the file will say so.
    if (entry->is_directory(unreadable)) {
      if (!entry->path().filename().string().starts_with('.')) found.skippedFolders.push_back(entry->path());
    } else if (contains(Strings{".yaml", ".yml", ".json"}, lowerCase(entry->path().extension().string()))) {
      files.push_back(entry->path());
    }
  }
  if (failure) return refused("cannot read {}: {}", folder, failure.message());
  if (files.empty()) return invalid("{} has no .yaml, .yml or .json file directly in it", folder);
  std::ranges::sort(files);
  found.files.insert(found.files.end(), files.begin(), files.end());
  return {};
}

std::string spelledAt(const YamlNode& map, std::string_view key, std::string_view otherwise) {
  const YamlEntry* entry = map.find(key);
  return shorten(entry != nullptr && !entry->value->isNull() ? entry->value->text : otherwise, kLongestTypeName);
}

void flattenLists(const YamlPtr& node, std::string_view listVersion, std::string_view listKind,
                  const std::function<void(const Manifest&)>& onManifest) {
  const std::string_view itemKind = listKind.ends_with("List") ? listKind.substr(0, listKind.size() - 4) : "";
  const Manifest manifest{node, spelledAt(*node, "apiVersion", itemKind.empty() ? "" : listVersion),
                          spelledAt(*node, "kind", itemKind)};
  const YamlEntry* items = node->find("items");
  const bool isList = items != nullptr && (items->value->type == YamlNode::Type::List || items->value->isNull());
  // A second `items` would hide the objects of the first.
  if (!isList || items->repeats.line != 0) return onManifest(manifest);
  for (const YamlPtr& item : items->value->items) flattenLists(item, manifest.apiVersion, manifest.kind, onManifest);
}

/// The entry that a path starts with. Keys may hold dots, so the longest that fits wins.
const YamlEntry* entryLeading(const YamlNode& map, std::string_view path) {
  const YamlEntry* longest = nullptr;
  for (const YamlEntry& entry : map.entries) {
    if (entry.name.empty() || !path.starts_with(entry.name)) continue;
    const std::string_view rest = path.substr(entry.name.size());
    const bool isWhole = rest.empty() || rest.find_first_of(".[]") == 0;
    if (isWhole && (longest == nullptr || entry.name.size() > longest->name.size())) longest = &entry;
  }
  return longest;
}

}  // namespace

Result<ManifestFiles> findManifestFiles(const Strings& paths) {
  ManifestFiles found;
  for (const std::string& path : paths) {
    std::error_code unreadable;
    if (path != "-" && std::filesystem::is_directory(path, unreadable)) {
      TRY(addFolder(path, found));
    } else {
      found.files.push_back(path);
    }
  }
  std::ranges::sort(found.skippedFolders);
  return found;
}

std::string_view Manifest::group() const {
  const std::size_t slash = apiVersion.find('/');
  return std::string_view(apiVersion).substr(0, slash == std::string::npos ? 0 : slash);
}

Position Manifest::locate(std::string_view path) const {
  Position position = node->position;
  for (const YamlNode* current = node.get();;) {
    path.remove_prefix(std::min(path.find_first_not_of(".[]"), path.size()));
    const std::string_view digits = path.substr(0, path.find(']'));
    const auto index = static_cast<std::size_t>(parseInteger(digits).value_or(-1));
    if (const YamlEntry* entry = entryLeading(*current, path)) {
      current = entry->value.get();
      position = current->type == YamlNode::Type::Scalar ? current->position : entry->key->position;
      path.remove_prefix(entry->name.size());
    } else if (index < current->items.size()) {
      current = current->items[index].get();
      position = current->position;
      path.remove_prefix(digits.size());
    } else {
      return position;
    }
  }
}

Result<> readManifests(std::string_view bytes, std::string_view name,
                       const std::function<void(const Manifest&)>& onManifest) {
  return readYamlDocuments(bytes, name, [&](const YamlPtr& document) -> Result<> {
    flattenLists(document, {}, {}, onManifest);
    return {};
  });
}

}  // namespace davit::kube
