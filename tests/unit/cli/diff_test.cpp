#include "cli/diff.hpp"

#include "engine/values.hpp"
#include "support/values.hpp"

namespace davit::cli {
namespace {

using test::yaml;

Strings diffOf(const Json& before, const Json& after) {
  Strings lines;
  for (const auto& [mark, depth, text] : diffFields(before, after)) {
    lines.push_back(fmt::format("{}{:{}}{}", " +-~ "[static_cast<int>(mark)], "", 2 * depth + 1, text));
  }
  return lines;
}

TEST(Diff, ShowsChangedFieldsAndCountsTheRest) {
  EXPECT_EQ(diffOf(yaml("{tags: {a: x, b: same, gone: z}}"), yaml("{tags: {a: '1', b: same, new: true}}")),
            (Strings{"~ tags:", "~   a: x -> \"1\"", "+   new: true", "-   gone: z", "    (1 field unchanged)"}));
}

TEST(Diff, AnInsertedItemDoesNotChangeThoseAfterIt) {
  EXPECT_EQ(diffOf(yaml("l: [a, b]"), yaml("l: [new, a, b]")),
            (Strings{"~ l:", "+   • new", "    (2 items unchanged)"}));
}

TEST(Diff, AnEditedItemShowsOnlyItsEdit) {
  EXPECT_EQ(diffOf(yaml("l: [{name: web, image: old}]"), yaml("l: [{name: web, image: new}]")),
            (Strings{"~ l:", "~   • web", "~     image: old -> new", "      (1 field unchanged)"}));
}

TEST(Diff, NeighboursThatAreBothEditedAreEachComparedWithTheirOwnPast) {
  EXPECT_EQ(diffOf(yaml("l: [{a: 1}, {b: 1}]"), yaml("l: [{a: 2}, {b: 2}]")),
            (Strings{"~ l:", "~   • [0]", "~     a: 1 -> 2", "~   • [1]", "~     b: 1 -> 2"}));
}

TEST(Diff, LongTextsAreComparedByLineWithALittleContext) {
  EXPECT_EQ(diffOf(yaml(R"(t: "1\n2\n3\n4\nold\n")"), yaml(R"(t: "1\n2\n3\n4\nnew\n")")),
            (Strings{"~ t: |", "    ...", "    3", "    4", "-   old", "+   new"}));
}

TEST(Diff, AChangedSecretIsAChangeAndShowsNothing) {
  const auto holding = [](const char* value) { return Json(JsonObject{{"key", engine::secret(Json(value))}}); };
  EXPECT_EQ(diffOf(holding("old"), holding("new")), Strings{"~ key: (sensitive value changes)"});
  EXPECT_EQ(diffOf(nullptr, holding("new")), Strings{"+ key: (sensitive)"});
  EXPECT_EQ(diffOf(holding("same"), holding("same")), Strings{"  (1 field unchanged)"});
}

TEST(Diff, UnknownsSayThatTheyAreKnownAfterApply) {
  EXPECT_EQ(diffOf(nullptr, JsonObject{{fmt::format("{}:sub", engine::kUnknown), engine::kUnknown}}),
            Strings{"+ (known after apply):sub: (known after apply)"});
}

}  // namespace
}  // namespace davit::cli
