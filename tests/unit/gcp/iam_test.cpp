#include "gcp/iam.hpp"

#include <deque>

#include "support/fake_clock.hpp"
#include "support/scripted_transport.hpp"
#include "support/values.hpp"

namespace davit::gcp {
namespace {

using test::json;
using testing::ElementsAre;

http::Response googleError(int status, std::string_view code, std::string_view message = "no") {
  return {status, {}, toJson(JsonObject{{"error", JsonObject{{"status", code}, {"message", message}}}})};
}

class GoogleIam : public testing::Test {
 protected:
  GoogleIam() {
    transport.answer = [this](const http::Request& request) -> Result<http::Response> {
      if (request.url.ends_with("/token")) return http::Response{200, {}, R"({"access_token":"t","expires_in":3600})"};
      sent.push_back(request.method + " " + request.url);
      bodies.push_back(request.body);
      http::Response reply = replies.front();
      if (replies.size() > 1) replies.pop_front();
      return reply;
    };
  }

  std::deque<http::Response> replies;  ///< The last one repeats.
  Strings sent;
  Strings bodies;
  test::FakeClock clock;
  test::ScriptedTransport transport;
  Environment environment{{{"CLOUDSDK_CONFIG", "/nonexistent"}}};
  Api api{transport, clock, environment};
  IamReader reader{api};
  IamWriter writer{api};
  Name project = Name::project("p");
  Grants viewer{{"roles/viewer", {"user:a@b"}}};
};

TEST_F(GoogleIam, NamesCannotEscapeTheirPlaceInTheUrl) {
  replies = {{200, {}, "{}"}};
  test::must(reader.find(project.account("a/../b?c")));
  test::must(reader.projectNumber(project));
  EXPECT_THAT(sent, ElementsAre("GET https://iam.googleapis.com/v1/projects/p/serviceAccounts/a%2F..%2Fb%3Fc",
                                "GET https://cloudresourcemanager.googleapis.com/v1/projects/p"));
}

TEST_F(GoogleIam, OnlyGooglesOwnNotFoundMeansAbsent) {
  replies = {googleError(404, "NOT_FOUND"), googleError(403, "PERMISSION_DENIED"), {404, {}, "<html>"}};
  EXPECT_FALSE(test::must(reader.find(project.pool("x"))));
  EXPECT_FALSE(reader.find(project.pool("x")).has_value());
  EXPECT_FALSE(reader.find(project.pool("x")).has_value());
}

TEST_F(GoogleIam, AnEtagConflictStartsOverFromTheOtherWritersPolicy) {
  replies = {{200, {}, R"({"etag":"1"})"},
             googleError(409, "ABORTED"),
             {200, {}, R"({"etag":"2","bindings":[{"role":"roles/viewer","members":["user:other@b"]}]})"},
             {200, {}, "{}"}};
  test::must(writer.grant(project, viewer, false));
  EXPECT_EQ(json(bodies.back()), json(R"({"policy": {"etag": "2", "version": 3,
      "bindings": [{"role": "roles/viewer", "members": ["user:other@b", "user:a@b"]}]}})"));
}

TEST_F(GoogleIam, APolicyWithoutAnEtagIsNeverWrittenBack) {
  replies = {{200, {}, "{}"}};
  EXPECT_FALSE(writer.grant(project, viewer, false));
  EXPECT_EQ(sent.size(), 1);
}

TEST_F(GoogleIam, ARefusalIsWaitedOutOnlyForANewAccountAndNotForEver) {
  replies = {googleError(403, "PERMISSION_DENIED")};
  EXPECT_EQ(writer.grant(project.account("a"), viewer, false).error().fault, Fault::Refused);
  EXPECT_EQ(clock.elapsed(), 0s);
  EXPECT_FALSE(writer.grant(project.account("a"), viewer, true));
  EXPECT_GE(clock.elapsed(), 2min);
  EXPECT_LT(clock.elapsed(), 3min);
}

TEST_F(GoogleIam, AWriteThatMayHaveHappenedIsNotSentAgainButAThrottledOneIs) {
  replies = {googleError(429, "RESOURCE_EXHAUSTED"), googleError(500, "INTERNAL")};
  EXPECT_EQ(writer.create(project.pool("x"), JsonObject()).error().fault, Fault::Uncertain);
  EXPECT_EQ(sent.size(), 2);
}

TEST_F(GoogleIam, ANameThatIsTakenCallsForAnotherLook) {
  replies = {googleError(409, "ALREADY_EXISTS"), {200, {}, "{}"}};
  EXPECT_EQ(writer.create(project.account("a@p"), JsonObject()).error().fault, Fault::Stale);
}

TEST_F(GoogleIam, AFailedOperationFailsTheWrite) {
  replies = {{200, {}, R"({"name":"op/1"})"}, {200, {}, R"({"done":true,"error":{"message":"over quota"}})"}};
  EXPECT_THAT(test::failure(writer.remove(project.pool("x"))), testing::HasSubstr("over quota"));
}

TEST_F(GoogleIam, AnUpdateRestoresFirstAndMasksWhatItSets) {
  replies = {{200, {}, R"({"done":true})"}};
  test::must(writer.update({"v"}, json(R"({"state":"ACTIVE","attributeMapping":{"a.b":"c"},"oidc":{"jwksJson":""}})")));
  EXPECT_THAT(sent, ElementsAre("POST https://iam.googleapis.com/v1/v:undelete",
                                "PATCH https://iam.googleapis.com/v1/v?updateMask=attribute_mapping%2Coidc.jwks_json"));
}

TEST(GooglePolicy, ConditionalBindingsNeitherCountNorChange) {
  const Json original =
      json(R"({"bindings":[{"role":"r","members":["m"],"condition":{"title":"t"}}],"auditConfigs":[1]})");
  Policy policy(original);
  EXPECT_FALSE(policy.revoke({{"r", {"m"}}}));
  EXPECT_TRUE(policy.grant({{"r", {"m"}}}));
  EXPECT_FALSE(policy.grant({{"r", {"m"}}}));
  EXPECT_EQ(arrayAt(policy.json(), "bindings").size(), 2);
  EXPECT_TRUE(policy.revoke({{"r", {"m"}}}));
  EXPECT_EQ(policy.json(), original);
}

TEST(GoogleNames, FollowGooglesRules) {
  for (const char* good : {"us-east1", "northamerica-northeast12"}) EXPECT_EQ(checkRegion(good), "") << good;
  for (const char* bad : {"", "us", "us-1", "-east1", "us-east", "us-east1-b", "US-east1", "us-east1\n"}) {
    EXPECT_NE(checkRegion(bad), "") << bad;
  }
  for (const char* bad : {"", "1st", "end-", "a b", "a\nb = c", "A"}) EXPECT_NE(checkComputeName(bad), "") << bad;
  EXPECT_NE(checkFederationId("gcp-pool"), "");
  EXPECT_NE(checkZone("us-east10-a", "us-east1"), "");
  EXPECT_EQ(checkAccountEmail(accountEmail(std::string(30, 'a'), "project"), "project"), "");
  EXPECT_NE(checkAccountEmail(accountEmail(std::string(31, 'a'), "project"), "project"), "");
  EXPECT_NE(checkAccountEmail(accountEmail("storage", "another"), "project"), "");
}

}  // namespace
}  // namespace davit::gcp
