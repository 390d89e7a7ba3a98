#include "kube/selector.hpp"

#include <cctype>

#include "base/text.hpp"

namespace davit::kube {
namespace {

using Operator = Selector::Operator;

bool isAlphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

bool isWord(std::string_view text, std::string_view punctuation) {
  return !text.empty() && isAlphanumeric(text.front()) && isAlphanumeric(text.back()) &&
         std::ranges::all_of(text,
                             [&](char letter) { return isAlphanumeric(letter) || contains(punctuation, letter); });
}

Result<Selector::Requirement> parseExpression(const Json& expression) {
  static const std::map<std::string, Operator> operators = {{"In", Operator::In},
                                                            {"NotIn", Operator::NotIn},
                                                            {"Exists", Operator::Exists},
                                                            {"DoesNotExist", Operator::DoesNotExist}};
  const std::string name = textAt(expression, "operator");
  const auto test = operators.find(name);
  if (test == operators.end()) return invalid("operator \"{}\" must be In, NotIn, Exists or DoesNotExist", name);
  const Strings values = stringsAt(expression, "values");
  const bool takesValues = test->second == Operator::In || test->second == Operator::NotIn;
  if (takesValues == values.empty()) return invalid("operator {} {} values", name, takesValues ? "needs" : "takes no");
  return Selector::Requirement{textAt(expression, "key"), test->second, {values.begin(), values.end()}};
}

}  // namespace

Selector Selector::matching(const StringMap& labels) {
  Selector selector;
  for (const auto& [key, value] : labels) selector.requirements.push_back({key, Operator::In, {value}});
  return selector;
}

Selector Selector::having(std::string key) { return {{{std::move(key), Operator::Exists, {}}}}; }

Result<Selector> Selector::parse(const Json& selector) {
  Selector parsed = matching(stringMapAt(selector, "matchLabels"));
  for (const Json& expression : arrayAt(selector, "matchExpressions")) {
    parsed.requirements.push_back(TRY(parseExpression(expression)));
  }
  for (const Requirement& requirement : parsed.requirements) {
    if (!isLabelKey(requirement.key)) return invalid("\"{}\" is not a valid label key", requirement.key);
    for (const std::string& value : requirement.values) {
      if (!isLabelValue(value)) return invalid("\"{}\" is not a valid label value", value);
    }
  }
  return parsed;
}

bool Selector::matches(const Object& object) const {
  return std::ranges::all_of(requirements, [&](const Requirement& requirement) {
    const std::optional<std::string> value = object.label(requirement.key);
    const bool found = value && (requirement.values.empty() || requirement.values.contains(*value));
    return found == (requirement.test == Operator::In || requirement.test == Operator::Exists);
  });
}

std::string Selector::text() const {
  Strings terms;
  for (const auto& [key, test, values] : requirements) {
    if (test == Operator::In || test == Operator::NotIn) {
      terms.push_back(fmt::format("{} {} ({})", key, test == Operator::In ? "in" : "notin", fmt::join(values, ",")));
    } else {
      terms.push_back(test == Operator::Exists ? key : "!" + key);
    }
  }
  return join(terms, ",");
}

Strings Selector::anchors() const {
  Strings terms;
  if (const auto in = std::ranges::find(requirements, Operator::In, &Requirement::test); in != requirements.end()) {
    for (const std::string& value : in->values) terms.push_back(in->key + "=" + value);
  } else if (const auto exists = std::ranges::find(requirements, Operator::Exists, &Requirement::test);
             exists != requirements.end()) {
    terms.push_back(exists->key);
  }
  return terms;
}

Strings labelTerms(const Object& object) {
  Strings terms;
  for (const auto& label : objectAt(object.json(), "metadata.labels")) {
    const std::string key(label.key());
    terms.push_back(key + "=" + textAt(label.value()));
    terms.push_back(key);
  }
  return terms;
}

bool isLabelKey(std::string_view key) {
  const std::size_t slash = key.find('/');
  if (slash == std::string_view::npos) return !key.empty() && isLabelValue(key);
  const std::string_view prefix = key.substr(0, slash);
  const std::string_view name = key.substr(slash + 1);
  return !prefix.empty() && prefix.size() <= 253 && prefix == lowerCase(prefix) &&
         std::ranges::all_of(split(prefix, '.'), [](const std::string& part) { return isWord(part, "-"); }) &&
         !name.empty() && isLabelValue(name);
}

bool isLabelValue(std::string_view value) { return value.empty() || (value.size() <= 63 && isWord(value, "-_.")); }

}  // namespace davit::kube
