#include "http/proxy.hpp"

#include <gtest/gtest.h>

namespace davit::http {
namespace {

bool goesDirect(std::string_view url, const std::string& noProxy) {
  return proxyFor(parseUrl(url).value(), {{{"HTTPS_PROXY", "http://proxy.test"}, {"no_proxy", noProxy}}}).empty();
}

TEST(ProxyFor, TheSchemeChoosesTheVariableAndUpperCaseWins) {
  const Environment environment{{{"HTTPS_PROXY", "upper"}, {"https_proxy", "lower"}, {"http_proxy", "plain"}}};
  EXPECT_EQ(proxyFor(parseUrl("https://api.test").value(), environment), "upper");
  EXPECT_EQ(proxyFor(parseUrl("http://api.test").value(), environment), "plain");
}

TEST(ProxyFor, LoopbackAlwaysGoesDirect) {
  for (const char* url : {"https://localhost:6443", "https://127.0.0.2", "https://[::1]:6443"}) {
    EXPECT_TRUE(goesDirect(url, "")) << url;
  }
  EXPECT_FALSE(goesDirect("https://128.0.0.1", ""));
}

TEST(ProxyFor, ADomainCoversWholeLabelsOnly) {
  EXPECT_TRUE(goesDirect("https://api.corp.test", "other.test, CORP.test"));
  EXPECT_TRUE(goesDirect("https://corp.test", "corp.test"));
  EXPECT_TRUE(goesDirect("https://api.corp.test", "*.corp.test"));
  EXPECT_TRUE(goesDirect("https://api.corp.test", "*"));
  EXPECT_FALSE(goesDirect("https://corp.test", ".corp.test"));
  EXPECT_FALSE(goesDirect("https://megacorp.test", "corp.test,,"));
}

TEST(ProxyFor, AddressesMatchByRange) {
  EXPECT_TRUE(goesDirect("https://172.30.0.1", "172.16.0.0/12"));
  EXPECT_TRUE(goesDirect("https://[fd00::1]", "fd00::/8"));
  EXPECT_FALSE(goesDirect("https://172.32.0.1", "172.16.0.0/12,0.1,::/0,172.32.0.1/33,172.32.0.1/x"));
}

TEST(ProxyFor, APortNarrowsAnEntry) {
  EXPECT_TRUE(goesDirect("https://api.test", "api.test:443"));
  EXPECT_TRUE(goesDirect("https://[fd00::1]:6443", "[fd00::1]:6443"));
  EXPECT_FALSE(goesDirect("https://10.0.0.1:6443", "10.0.0.1:443"));
}

}  // namespace
}  // namespace davit::http
