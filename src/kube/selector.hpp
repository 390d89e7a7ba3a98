#pragma once

#include <set>

#include "kube/object.hpp"

namespace davit::kube {

/// A label selector. All requirements must hold, so one with none matches everything.
struct Selector {
  enum class Operator { In, NotIn, Exists, DoesNotExist };
  struct Requirement {
    std::string key;
    Operator test = Operator::Exists;
    std::set<std::string> values;
  };

  std::vector<Requirement> requirements;

  static Selector matching(const StringMap& labels);
  static Selector having(std::string key);
  /// Reads `matchLabels` and `matchExpressions`, and refuses what the API machinery refuses.
  static Result<Selector> parse(const Json& selector);

  [[nodiscard]] bool matches(const Object& object) const;
  /// As the `labelSelector` query parameter has it.
  [[nodiscard]] std::string text() const;
  /// For indexes: every match has one of these among its `labelTerms`. Empty if nothing can be said.
  [[nodiscard]] Strings anchors() const;
};

/// `key` and `key=value` for each label of the object.
Strings labelTerms(const Object& object);

bool isLabelKey(std::string_view key);
bool isLabelValue(std::string_view value);

}  // namespace davit::kube
