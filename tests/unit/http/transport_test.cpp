#include "http/transport.hpp"

#include <gtest/gtest.h>

namespace davit::http {
namespace {

TEST(Response, FindsAHeaderByItsWholeNameInAnyCase) {
  const Response response{
      .head = "HTTP/1.1 302 Found\r\nlocation: old\r\nLOCATION:  https://a:1/ \r\nLocation-Hint: no\r\n\r\n"};
  EXPECT_EQ(response.header("location"), "https://a:1/");
  EXPECT_EQ(response.header("hint"), "");
}

}  // namespace
}  // namespace davit::http
