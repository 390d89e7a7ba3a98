#include "http/url.hpp"

#include "support/values.hpp"

namespace davit::http {
namespace {

TEST(Url, IsNormalisedForComparing) {
  const Url url = test::must(parseUrl("HTTPS://Example.TEST:8443/a/b/?q=1#part"));
  EXPECT_EQ(url.origin() + url.path, "https://example.test:8443/a/b");
  EXPECT_EQ(url.fragment, "part");
}

TEST(Url, RefusesWhatCouldLeadElsewhere) {
  for (const char* bad : {"example.test", "file:///etc/passwd", "https://trusted.test@other.test", "https://"}) {
    EXPECT_FALSE(parseUrl(bad)) << bad;
  }
}

TEST(Url, AnyTextSurvivesAsAParameter) {
  const Parameters parameters = {{"a b", "x&y=z+%\n'é"}, {"empty", ""}};
  EXPECT_EQ(encodeParameters(parameters), "a%20b=x%26y%3Dz%2B%25%0A%27%C3%A9&empty=");
  EXPECT_EQ(decodeParameters(encodeParameters(parameters)), parameters);
}

}  // namespace
}  // namespace davit::http
