#include "aws/policy.hpp"

#include "aws/arn.hpp"
#include "support/values.hpp"

namespace davit::aws {
namespace {

Json policyWith(std::string_view statements) {
  return test::yaml(fmt::format("{{Version: '2012-10-17', Statement: {}}}", statements));
}

TEST(SamePolicy, LooksPastWhatIamRewritesOrIgnores) {
  for (const auto& [one, other] : std::vector<std::pair<const char*, const char*>>{
           {"{Action: a}", "[{Action: [a]}]"},
           {"{Action: [a, b, a]}", "{Action: [B, a], Sid: label}"},
           {"[{Action: a}, {Action: b}]", "[{Action: b}, {Action: a}]"},
           {"{Principal: {AWS: '111111111111'}}", "{Principal: {AWS: ['arn:aws:iam::111111111111:root']}}"},
           {"{Condition: {Bool: {'aws:Secure': true}}}", "{Condition: {Bool: {'AWS:secure': ['true']}}}"}}) {
    EXPECT_TRUE(samePolicy(policyWith(one), policyWith(other))) << one;
  }
}

TEST(SamePolicy, SeesEveryChangeOfMeaning) {
  for (const auto& [one, other] : std::vector<std::pair<const char*, const char*>>{
           {"{Action: a}", "{NotAction: a}"},
           {"{Effect: Allow}", "{Effect: Deny}"},
           {"{Resource: a}", "{Resource: A}"},
           {"{Principal: {AWS: a}}", "{Principal: {AWS: [a, b]}}"},
           {"{Principal: {AWS: a}}", "{Principal: {Service: a}}"},
           {"{Action: a}", "{Action: a, Condition: {StringEquals: {k: v}}}"},
           {"{Condition: {StringEquals: {k: v}}}", "{Condition: {StringLike: {k: v}}}"},
           {"[{Action: a, Resource: p}, {Action: b, Resource: q}]",
            "[{Action: a, Resource: q}, {Action: b, Resource: p}]"}}) {
    EXPECT_FALSE(samePolicy(policyWith(one), policyWith(other))) << one;
  }
}

TEST(TidyPolicy, GivesOneLayout) {
  EXPECT_EQ(tidyPolicy(policyWith("{Action: [b, a, b], Principal: {AWS: [p]}}")),
            policyWith("[{Action: [a, b], Principal: {AWS: p}}]"));
}

TEST(Arn, AnIamArnHasAPathAndAName) {
  const Arn arn = Arn::parseIam("arn:aws-cn:iam::111111111111:role/a:b/c/admin", "role").value();
  EXPECT_EQ(arn.path(), "/a:b/c/");
  EXPECT_EQ(arn.name(), "admin");
  EXPECT_TRUE(Arn::parseIam("arn:aws:iam::aws:policy/Boundary", "policy"));
  for (const char* bad :
       {"", "admin", "arn:aws:iam::111111111111:user/a", "arn:aws:iam::1:role/a", "arn:aws:iam::111111111111:role/",
        "arn:aws:iam::111111111111:role/*", "arn:aws:s3::111111111111:role/a"}) {
    EXPECT_FALSE(Arn::parseIam(bad, "role")) << bad;
  }
}

}  // namespace
}  // namespace davit::aws
