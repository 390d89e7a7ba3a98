#include "cli/diff.hpp"

#include "base/text.hpp"
#include "cli/alignment.hpp"
#include "engine/object_shape.hpp"
#include "engine/values.hpp"

namespace davit::cli {
namespace {

constexpr std::size_t kContextLines = 2;
constexpr std::size_t kInlineListWidth = 72;
constexpr std::string_view kItem = "•";  // A dash would read as a removal.

bool isMap(const Json& value) { return value.is_object() && !engine::isSecret(value); }

bool isMultiLine(const Json& shown) { return contains(textAt(shown), '\n'); }

Strings linesOf(const Json& shown) {
  Strings lines = split(textAt(shown), '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

/// A text is bare unless it could be taken for something else.
std::string scalarText(const Json& shown) {
  if (!shown.is_string()) return toJson(shown);
  std::string text = textAt(shown);
  const bool isAmbiguous = text.empty() || trim(text) != text || parseJson(text) || containsText(text, "->");
  return isAmbiguous ? toJson(shown) : text;
}

/// The value on one line, if it fits.
std::optional<std::string> inlineText(const Json& shown) {
  if (isMultiLine(shown) || !objectAt(shown).empty()) return std::nullopt;
  if (!shown.is_array()) return scalarText(shown);
  Strings items;
  for (const Json& item : shown.get_array()) {
    if (item.is_structured() || isMultiLine(item) || contains(textAt(item), ',')) return std::nullopt;
    items.push_back(scalarText(item));
  }
  std::string text = "[" + join(items, ", ") + "]";
  return items.size() < 2 || text.size() <= kInlineListWidth ? std::optional(text) : std::nullopt;
}

Strings fingerprintsOf(const Json& list) {
  Strings prints;
  for (const Json& item : arrayAt(list)) prints.push_back(toJson(engine::revealed(item)));
  return prints;
}

/// Puts each removed item just before the added one that takes its place, where a run of them is replaced.
std::vector<Aligned> withEditsPaired(const std::vector<Aligned>& items) {
  const auto runEnd = [&](auto start, Mark mark) {
    return std::find_if(start, items.end(), [mark](const Aligned& item) { return item.mark != mark; });
  };
  std::vector<Aligned> paired;
  for (auto next = items.begin(); next != items.end();) {
    auto removed = runEnd(next, Mark::Same);
    const auto removedEnd = runEnd(removed, Mark::Removed);
    paired.insert(paired.end(), next, removed);
    next = runEnd(removedEnd, Mark::Added);
    for (auto added = removedEnd; removed != removedEnd || added != next;) {
      if (removed != removedEnd) paired.push_back(*removed++);
      if (added != next) paired.push_back(*added++);
    }
  }
  return paired;
}

class Differ {
 public:
  std::vector<DiffLine> lines;

  void compareMaps(const Json& before, const Json& after, std::size_t depth) {
    std::size_t unchanged = 0;
    for (const auto& field : objectAt(after)) {
      const Json& former = member(before, field.key());
      if (!compare(labelOf(field.key()), former, field.value(), depth) && !former.is_null()) ++unchanged;
    }
    for (const auto& field : objectAt(before)) {
      if (!objectAt(after).contains(field.key())) compare(labelOf(field.key()), field.value(), nullptr, depth);
    }
    if (unchanged > 0)
      lines.push_back({Mark::Elided, depth, fmt::format("({} unchanged)", counted(unchanged, "field"))});
  }

 private:
  static std::string labelOf(std::string_view key) { return engine::redactedText(key) + ":"; }

  /// False if they are the same.
  bool compare(const std::string& label, const Json& before, const Json& after, std::size_t depth) {
    if (engine::withoutNulls(engine::revealed(before)) == engine::withoutNulls(engine::revealed(after))) return false;
    if (isMap(before) && isMap(after)) {
      lines.push_back({Mark::Changed, depth, label});
      compareMaps(before, after, depth + 1);
    } else if (before.is_array() && after.is_array()) {
      lines.push_back({Mark::Changed, depth, label});
      compareLists(before, after, depth + 1);
    } else {
      replace(label, engine::redacted(before), engine::redacted(after), depth);
    }
    return true;
  }

  void replace(const std::string& label, const Json& old, const Json& fresh, std::size_t depth) {
    const std::optional<std::string> oldText = inlineText(old);
    const std::optional<std::string> freshText = inlineText(fresh);
    if (old == fresh) {
      lines.push_back({Mark::Changed, depth, label + " (sensitive value changes)"});
    } else if (old.is_string() && fresh.is_string() && (!oldText || !freshText)) {
      lines.push_back({Mark::Changed, depth, label + " |"});
      compareTexts(linesOf(old), linesOf(fresh), depth + 1);
    } else if (!old.is_null() && !fresh.is_null() && oldText && freshText) {
      lines.push_back({Mark::Changed, depth, fmt::format("{} {} -> {}", label, *oldText, *freshText)});
    } else {
      show(Mark::Removed, label, old, depth);
      show(Mark::Added, label, fresh, depth);
    }
  }

  void compareLists(const Json& before, const Json& after, std::size_t depth) {
    const JsonArray& olds = before.get_array();
    const JsonArray& news = after.get_array();
    const std::vector<Aligned> items = withEditsPaired(align(fingerprintsOf(before), fingerprintsOf(after)));
    std::size_t unchanged = 0;
    for (auto item = items.begin(); item != items.end(); ++item) {
      const auto next = item + 1;
      const bool isEdit = item->mark == Mark::Removed && next != items.end() && next->mark == Mark::Added;
      if (item->mark == Mark::Same) {
        ++unchanged;
      } else if (isEdit && isMap(olds[item->before]) && isMap(news[next->after])) {
        const std::string name = textAt(engine::redacted(news[next->after]), "name");
        compare(fmt::format("{} {}", kItem, name.empty() ? fmt::format("[{}]", next->after) : name), olds[item->before],
                news[next->after], depth);
        ++item;
      } else {
        show(item->mark, std::string(kItem),
             engine::redacted(item->mark == Mark::Added ? news[item->after] : olds[item->before]), depth);
      }
    }
    if (unchanged > 0)
      lines.push_back({Mark::Elided, depth, fmt::format("({} unchanged)", counted(unchanged, "item"))});
  }

  void compareTexts(const Strings& before, const Strings& after, std::size_t depth) {
    const std::vector<Aligned> items = align(before, after);
    for (std::size_t i = 0; i < items.size(); ++i) {
      bool isNearChange = false;
      for (std::size_t j = i - std::min(i, kContextLines); j < std::min(items.size(), i + kContextLines + 1); ++j) {
        isNearChange = isNearChange || items[j].mark != Mark::Same;
      }
      if (isNearChange) {
        lines.push_back(
            {items[i].mark, depth, items[i].mark == Mark::Added ? after[items[i].after] : before[items[i].before]});
      } else if (lines.back().mark != Mark::Elided) {
        lines.push_back({Mark::Elided, depth, "..."});
      }
    }
  }

  /// A whole value, already redacted.
  void show(Mark mark, const std::string& label, const Json& shown, std::size_t depth) {
    if (shown.is_null()) return;
    if (const std::optional<std::string> text = inlineText(shown)) {
      lines.push_back({mark, depth, label + " " + *text});
      return;
    }
    const std::size_t heading = lines.size();
    lines.push_back({mark, depth, shown.is_string() ? label + " |" : label});
    for (const std::string& line : linesOf(shown)) lines.push_back({mark, depth + 1, line});
    for (const Json& item : arrayAt(shown)) show(mark, std::string(kItem), item, depth + 1);
    for (const auto& field : objectAt(shown)) show(mark, labelOf(field.key()), field.value(), depth + 1);
    if (label == kItem && shown.is_object() &&
        lines.size() > heading + 1) {  // The first field shares the bullet's line.
      lines[heading + 1] = {mark, depth, label + " " + lines[heading + 1].text};
      lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(heading));
    }
  }
};

}  // namespace

std::vector<DiffLine> diffFields(const Json& before, const Json& after) {
  Differ differ;
  differ.compareMaps(before, after, 0);
  return std::move(differ.lines);
}

}  // namespace davit::cli
