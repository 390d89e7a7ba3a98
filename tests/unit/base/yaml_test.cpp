#include "base/yaml.hpp"

#include "base/text.hpp"
#include "base/yaml_tree.hpp"
#include "support/values.hpp"

namespace davit::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string yamlFailure(std::string_view text) { return failure(parseYaml(text, "f")); }

YamlPtr treeOf(std::string_view text) {
  YamlPtr last;
  must(readYamlDocuments(text, "f", [&](const YamlPtr& document) -> Result<> {
    last = document;
    return {};
  }));
  return last;
}

TEST(Yaml, PlainScalarsMeanWhatTheyMeanToKubectl) {
  EXPECT_EQ(yaml("[y, Yes, ON, n, off, FALSE, yEs, ~, Null]"),
            json(R"([true,true,true,false,false,false,"yEs",null,null])"));
  EXPECT_EQ(yaml("[0755, 0o17, 0x1F, 0b11, 1_000, -5, +5, 0]"), json("[493,15,31,3,1000,-5,5,0]"));
  EXPECT_EQ(yaml("[4.5, 1e3, .5, 001234567012, 012345678901]"), json("[4.5,1000,0.5,175304202,12345678901]"));
  EXPECT_EQ(yaml("[2024-01-02, 12:30, 4.20.1, 1e999, 0x, -, +inf, '1', !!str 1, !!binary aGk=]"),
            json(R"(["2024-01-02","12:30","4.20.1","1e999","0x","-","+inf","1","1","hi"])"));
  EXPECT_EQ(yaml("{on: 1, 7: 2}"), json(R"({"true":1,"7":2})"));
  EXPECT_THAT(yamlFailure("a: .inf"), StartsWith("f:1:4: "));
}

TEST(Yaml, EmptyDocumentsAreLeftOut) {
  EXPECT_EQ(must(parseYaml("---\n# nothing\n---\na: 1\n---\n---\nb: 2\n", "f")).size(), 2);
  EXPECT_TRUE(must(parseYaml("", "f")).empty());
}

TEST(Yaml, HowAnEditorSavedTheFileMakesNoDifference) {
  const std::string clean = "a: |\n  x\n  y\nb: 1\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16 += {letter, '\0'};
  for (const std::string& saved : {replaceAll(clean, "\n", "\r\n"), "\uFEFF" + clean, utf16}) {
    EXPECT_EQ(yaml(saved), yaml(clean));
  }
}

TEST(Yaml, ReadsJsonValuesOneAfterAnother) {
  const auto values = must(parseYaml("\uFEFF {\"a\":\"\\ud83d\\ude00\\\"\"}{\"b\":[1,true,null,\"2\"]}\n{}\n", "f"));
  EXPECT_THAT(values, testing::ElementsAre(json(R"({"a":"😀\""})"), json(R"({"b":[1,true,null,"2"]})"), json("{}")));
  EXPECT_EQ(treeOf("{\n\t\"é\": 1}")->find("é")->value->position, (Position{2, 7}));
}

TEST(Yaml, MergeKeysApplyWhereTheyStand) {
  const Json merged = yaml("p: &p {a: 1, b: 1, c: 1}\nq: &q {c: 2, d: 2}\nr: {a: 0, <<: [*p, *q], b: 3}");
  EXPECT_EQ(at(merged, "r"), yaml("{a: 1, b: 3, c: 1, d: 2}"));
  EXPECT_THAT(yamlFailure("<<: 1"), HasSubstr("takes a map"));
}

TEST(Yaml, AnchorsEndWithTheirDocumentAndCannotHoldThemselves) {
  EXPECT_THAT(yamlFailure("a: &x 1\n---\nb: *x"), StartsWith("f:3:4: "));
  EXPECT_THAT(yamlFailure("a: &x [*x]"), StartsWith("f:1:8: "));
}

TEST(Yaml, TheLastOfRepeatedKeysWinsAndTheTreeTells) {
  EXPECT_EQ(yaml("a: 1\na: 2"), yaml("a: 2"));
  EXPECT_EQ(treeOf("a: 1\nb: 1\na: 2")->find("a")->repeats, (Position{1, 1}));
  EXPECT_EQ(treeOf("<<: {a: 1}\na: 2")->find("a")->repeats, Position());
}

TEST(Yaml, RefusesDeepNestingAndAliasBombs) {
  EXPECT_THAT(yamlFailure(std::string(100'000, '[')), HasSubstr("limit of 256 levels"));
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 300; ++i) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  EXPECT_THAT(yamlFailure(wide), HasSubstr("aliases expand"));
  EXPECT_THAT(yamlFailure(deep), HasSubstr("limit of 256 levels"));
}

TEST(Yaml, ErrorsGiveThePlaceButNeverTheText) {
  for (const char* value :
       {"*hunter2", "!hunter2", "\"hunter2", "@hunter2", "!!int hunter2", "hunter2\xFF", "{{hunter2}}"}) {
    const std::string message = yamlFailure(fmt::format("user: me\npassword: {}", value));
    EXPECT_THAT(message, StartsWith("f:2:"));
    EXPECT_THAT(message, Not(HasSubstr("hunter2")));
  }
}

TEST(Yaml, WhatIsWrittenReadsBackTheSame) {
  const Strings texts = {"",      "yes", "4.20", "012",  "a: b", " x", "a\nb",
                         "a\n\n", "\t",  "😀",   "\xFF", "<<",   "#",  "a\r\n"};
  for (const std::string& text : texts) {
    const Json value = JsonObject{{text, JsonArray{text, 1, 2.5, nullptr, JsonObject()}}};
    EXPECT_EQ(yaml(toYaml(value)), value) << toYaml(value);
  }
}

TEST(Yaml, WritesBlockStyle) {
  EXPECT_EQ(toYaml(yaml("{b: [x, 2024-01-31, 12:30], a: {c: \"p\\nq\\n\", d: {}}}")),
            "b:\n- x\n- \"2024-01-31\"\n- \"12:30\"\na:\n  c: |\n    p\n    q\n  d: {}\n");
}

}  // namespace
}  // namespace davit::test
