#include "base/yaml_builder.hpp"

#include <algorithm>
#include <ranges>

namespace davit {
namespace {

struct Candidate {
  YamlEntry entry;
  bool merged = false;
  bool overridden = false;
};

/// Of the entries with one name the last wins, whether written or merged.
std::vector<YamlEntry> lastOfEachName(std::vector<Candidate> candidates) {
  std::vector<Candidate*> byName;
  byName.reserve(candidates.size());
  for (Candidate& candidate : candidates) byName.push_back(&candidate);
  std::sort(byName.begin(), byName.end(), [](const Candidate* left, const Candidate* right) {
    const int order = left->entry.name.compare(right->entry.name);
    return order != 0 ? order < 0 : left < right;
  });
  for (std::size_t i = 1; i < byName.size(); ++i) {
    Candidate& earlier = *byName[i - 1];
    Candidate& later = *byName[i];
    if (earlier.entry.name != later.entry.name) continue;
    earlier.overridden = true;
    if (!earlier.merged && !later.merged) later.entry.repeats = earlier.entry.key->position;
  }
  std::vector<YamlEntry> entries;
  entries.reserve(candidates.size());
  for (Candidate& candidate : candidates) {
    if (!candidate.overridden) entries.push_back(std::move(candidate.entry));
  }
  return entries;
}

/// False unless `source` is a map or a list of maps.
bool mergeEntries(const YamlPtr& source, std::vector<Candidate>& candidates) {
  const std::vector<YamlPtr> maps = source->type == YamlNode::Type::List ? source->items : std::vector{source};
  // Backwards, since the first map in the list must win.
  for (const YamlPtr& map : std::views::reverse(maps)) {
    if (map->type != YamlNode::Type::Map) return false;
    for (const YamlEntry& entry : map->entries) candidates.push_back({entry, true});
  }
  return true;
}

}  // namespace

Error YamlBuilder::errorAt(Position position, std::string_view cause) const {
  return invalid("{}: {}", position.in(name_), cause);
}

Result<> YamlBuilder::scalar(YamlNode node, std::string_view anchor) {
  const std::size_t values = 1 + node.text.size() / 64;
  TRY(count(values, node.position));
  return add({std::make_shared<const YamlNode>(std::move(node)), values}, anchor);
}

Result<> YamlBuilder::alias(std::string_view anchor, Position position) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    return errorAt(position, "this alias has no anchor above it in its document; quote a value that starts with *");
  }
  const Measured& target = found->second;
  valuesFromAliases_ += target.values;
  if (valuesFromAliases_ > kMaxValuesFromAliases) {
    return errorAt(position, fmt::format("aliases expand to more than the limit of {} values", kMaxValuesFromAliases));
  }
  if (open_.size() + target.depth > kMaxNesting) {
    return errorAt(position, fmt::format("this alias nests deeper than the limit of {} levels", kMaxNesting));
  }
  TRY(count(target.values, position));
  return add(target, {});
}

Result<> YamlBuilder::open(YamlNode::Type type, Position position, std::string_view anchor) {
  if (open_.size() == kMaxNesting) {
    return errorAt(position, fmt::format("nested deeper than the limit of {} levels", kMaxNesting));
  }
  open_.push_back({{.type = type, .position = position}, std::string(anchor), valuesInDocument_});
  return count(1, position);
}

Result<> YamlBuilder::close() {
  Open closed = std::move(open_.back());
  open_.pop_back();
  if (closed.node.type == YamlNode::Type::Map) TRY(pairUp(closed.node));
  const std::size_t values = valuesInDocument_ - closed.valuesBefore;
  return add({std::make_shared<const YamlNode>(std::move(closed.node)), values, closed.depth}, closed.anchor);
}

Result<> YamlBuilder::count(std::size_t values, Position position) {
  valuesInDocument_ += values;
  if (valuesInDocument_ <= kMaxValuesInDocument) return {};
  return errorAt(position, fmt::format("this document has more than the limit of {} values", kMaxValuesInDocument));
}

Result<> YamlBuilder::add(Measured finished, std::string_view anchor) {
  if (open_.empty()) {
    anchors_.clear();
    valuesInDocument_ = 0;
    return finished.node->isNull() ? Result<>() : onDocument_(finished.node);
  }
  if (!anchor.empty()) anchors_.insert_or_assign(std::string(anchor), finished);
  Open& parent = open_.back();
  parent.depth = std::max(parent.depth, finished.depth + 1);
  parent.node.items.push_back(std::move(finished.node));
  return {};
}

Result<> YamlBuilder::pairUp(YamlNode& map) {
  std::vector<YamlPtr> items = std::exchange(map.items, {});
  std::vector<Candidate> candidates;
  candidates.reserve(items.size() / 2);
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    const YamlNode& key = *items[i];
    if (key.scalar.is_null()) {
      return errorAt(key.position, "a key must be text; quote it, or fill in the template that it is part of");
    }
    if (key.plain && key.text == "<<") {
      const std::size_t before = candidates.size();
      if (!mergeEntries(items[i + 1], candidates)) return errorAt(key.position, "<< takes a map or a list of maps");
      // Merges within merges copy the same keys at each level, and need no alias for it.
      mergedKeys_ += candidates.size() - before;
      if (mergedKeys_ > kMaxValuesFromAliases) {
        return errorAt(key.position, fmt::format("<< merges more than the limit of {} keys", kMaxValuesFromAliases));
      }
      continue;
    }
    std::string name = key.scalar.is_string() ? key.text : toJson(key.scalar);
    candidates.push_back({{std::move(name), std::move(items[i]), std::move(items[i + 1])}});
  }
  map.entries = lastOfEachName(std::move(candidates));
  return {};
}

}  // namespace davit
