#include "base/json.hpp"

#include "base/decode.hpp"
#include "support/values.hpp"

namespace davit {
namespace {

using test::json;

struct Port {
  std::int64_t number = 443;
  std::string namespace_;
};
BOOST_DESCRIBE_STRUCT(Port, (), (number, namespace_))

struct Listener {
  std::optional<bool> secure;
  std::vector<Port> ports;
};
BOOST_DESCRIBE_STRUCT(Listener, (), (secure, ports))

TEST(Json, ReadsWhatIsAbsentOrOfAnotherTypeAsEmpty) {
  const Json value = json(R"({"a": {"b": "text", "n": 3}})");
  EXPECT_EQ(textAt(value, "a.b"), "text");
  EXPECT_EQ(numberAt(value, "a.n"), 3);
  EXPECT_EQ(textAt(value, "a.n"), "");
  EXPECT_TRUE(at(value, "a.b.c").is_null());
  EXPECT_TRUE(arrayAt(value, "a").empty());
}

TEST(Json, RefusesNestingPastTheLimit) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(parseJson(nested(kMaxNesting)));
  EXPECT_FALSE(parseJson(nested(kMaxNesting + 1)));
}

TEST(Json, ProjectionLooksThroughArrays) {
  const Json value = json(R"({"items": [{"a": 1, "b": 2, "c": 3}, {"c": 4}], "other": true})");
  EXPECT_EQ(project(value, {"items.a", "items.b", "absent.x"}), json(R"({"items": [{"a": 1, "b": 2}, {}]})"));
}

TEST(Json, TheMergePatchBetweenTwoObjectsTurnsOneIntoTheOther) {
  Json from = json(R"({"same": 1, "gone": 2, "map": {"a": 1, "b": 2}, "list": [1, 2]})");
  const Json to = json(R"({"same": 1, "new": 3, "map": {"a": 1}, "list": [2]})");
  const Json patch = mergePatchBetween(from.get_object(), to.get_object());
  EXPECT_EQ(patch, json(R"({"gone": null, "new": 3, "map": {"b": null}, "list": [2]})"));
  applyMergePatch(from, patch);
  EXPECT_EQ(from, to);
}

TEST(Json, PrettyTextReadsBackTheSame) {
  const Json value = json(R"({"a\"b": [1, 4.2, {"c": null}], "empty": {}, "none": []})");
  EXPECT_EQ(json(toPrettyJson(value)), value);
}

TEST(Decode, KeepsDefaultsAndIgnoresUnknownKeys) {
  const auto listener =
      test::must(decode<Listener>(json(R"({"spec": {"ports": [{"namespace": "a", "x": 1}]}})"), "spec"));
  EXPECT_FALSE(listener.secure);
  ASSERT_EQ(listener.ports.size(), 1);
  EXPECT_EQ(listener.ports[0].number, 443);
  EXPECT_EQ(listener.ports[0].namespace_, "a");
}

TEST(Decode, NamesEveryValueOfTheWrongType) {
  EXPECT_EQ(test::failure(decode<Listener>(json(R"({"secure": "yes", "ports": [{}, {"namespace": 7}]})"))),
            "secure: must be true or false; ports[1].namespace: must be a string; put the value in quotes");
}

}  // namespace
}  // namespace davit
