#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/yaml.hpp"

namespace davit::test {

/// The value of a Result that must have one.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return detail::unwrap(std::move(result));
}

/// The message of a Result that must have failed.
template <class T>
std::string failure(const Result<T>& result) {
  if (result) throw std::runtime_error("it succeeded");
  return result.error().message;
}

inline Json json(std::string_view text) { return must(parseJson(text)); }
inline Json yaml(std::string_view text) { return must(parseYaml(text, "test")).at(0); }

}  // namespace davit::test
