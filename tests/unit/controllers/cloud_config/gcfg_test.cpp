#include "controllers/cloud_config/gcfg.hpp"

#include "converting.hpp"

namespace davit::cloud_config {
namespace {

TEST(Gcfg, AValueIsReadAsTheProviderReadsIt) {
  const StringMap cases = {{"  a  b \t", "a  b"},
                           {"", ""},
                           {"a#b", "a"},
                           {"a ; b", "a"},
                           {"a=b", "a=b"},
                           {"'a'", "'a'"},
                           {R"(" a;#b ")", " a;#b "},
                           {R"(a" b "c)", "a b c"},
                           {R"("\\ \" \n \t")", "\\ \" \n \t"},
                           {R"(a\"b)", "a\"b"},
                           {"a\\\n  b", "a  b"},
                           {"a\\\r\nb\r\n", "ab"},
                           {"\"a\rb\"\rc", "abc"}};
  for (const auto& [written, value] : cases) {
    const std::string text = "[s]\nk =" + written;
    EXPECT_EQ(must(gcfg::parse({text})).at(0).entries.at(0).value, value) << written;
  }
}

TEST(Gcfg, BlanksAndCommentsMayStandAroundEveryToken) {
  const auto sections = must(gcfg::parse({"\uFEFF; c\n [ Größe-1\t\"a\\\\\\\"b\" ] # c\r\n\n  flag ; c\n"}));
  ASSERT_EQ(sections.size(), 1);
  EXPECT_EQ(sections[0].name, "Größe-1");
  EXPECT_EQ(sections[0].subsection, "a\\\"b");
  EXPECT_TRUE(must(gcfg::toFlag(sections[0].entries.at(0))));
}

TEST(Gcfg, ASyntaxErrorHasItsLineAndColumnAndNoneOfTheText) {
  const StringMap cases = {{"k = hunter2", "f:1:1: a key must come after"},
                           {"[s]\nk = hunter2\\x", "f:2:5: a backslash needs quotes"},
                           {"[s]\nk = hunter2\\\\", "f:2:5: a backslash needs quotes"},
                           {"[s]\nk = hunter2\\", "f:2:5: a backslash needs quotes"},
                           {"[s]\nk = \"hunter2\\x\"", "f:2:5: within quotes"},
                           {"[s]\nk = \"hunter2\nx\"", "f:2:5: a quote in this value is not closed"},
                           {"[s]\nk hunter2", "f:2:3: expected ="},
                           {"[s]\na_b = 1", "f:2:2: the name of a key"},
                           {"[s]\n1 = 1", "f:2:1: the name of a key"},
                           {"[s.t]", "f:1:3: the name of a section"},
                           {"[s t]", "f:1:4: a header must be"},
                           {"[s \"\"]", "f:1:4: the name in quotes is empty"},
                           {"[s \"a\\n\"]", "f:1:7: in a header"},
                           {"[s \"a]", "f:1:4: this quote is not closed"},
                           {"[s]\rk = 1", "f:1:1: lines must end in LF"},
                           {"[s] k = 1", "f:1:5: only a comment"},
                           {"[s]\nk = hunter2\xE9", "f:2:12: this is not UTF-8"},
                           {std::string("[s]\0", 4), "f:1:4: this is not UTF-8"}};
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(failure(gcfg::parse({text, "f"})), AllOf(StartsWith(message), Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace davit::cloud_config
