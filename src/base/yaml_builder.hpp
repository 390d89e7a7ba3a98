#pragma once

#include <map>

#include "base/yaml_tree.hpp"

namespace davit {

/// Makes trees from a parser's events: resolves aliases and merge keys, and enforces the limits.
class YamlBuilder {
 public:
  using OnDocument = std::function<Result<>(const YamlPtr&)>;

  YamlBuilder(std::string_view name, const OnDocument& onDocument) : name_(name), onDocument_(onDocument) {}

  Result<> scalar(YamlNode node, std::string_view anchor = {});
  Result<> alias(std::string_view anchor, Position position);
  Result<> open(YamlNode::Type type, Position position, std::string_view anchor = {});
  Result<> close();

  [[nodiscard]] Error errorAt(Position position, std::string_view cause) const;

 private:
  /// A finished node, with its extent once every alias in it is expanded.
  struct Measured {
    YamlPtr node;
    std::size_t values = 1;
    std::size_t depth = 0;
  };
  /// A list or map that is still being read. Until it closes, a map keeps keys and values in turn in `items`.
  struct Open {
    YamlNode node;
    std::string anchor;
    std::size_t valuesBefore = 0;
    std::size_t depth = 1;
  };

  Result<> count(std::size_t values, Position position);
  Result<> add(Measured finished, std::string_view anchor);
  Result<> pairUp(YamlNode& map);

  std::string_view name_;
  const OnDocument& onDocument_;
  std::vector<Open> open_;
  std::map<std::string, Measured, std::less<>> anchors_;
  std::size_t valuesInDocument_ = 0;
  std::size_t valuesFromAliases_ = 0;
  std::size_t mergedKeys_ = 0;
};

}  // namespace davit
