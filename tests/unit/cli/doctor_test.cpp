#include "cli/doctor/webhooks.hpp"
#include "support/values.hpp"

namespace davit::cli::doctor {
namespace {

using test::yaml;

constexpr kube::Kind kHooked{"example.test", "v1", "Thing", "things"};

/// What becomes of a status write under a webhook with this rule.
std::vector<Hooks> hooksWith(std::string_view resources, std::string_view more = "sideEffects: None") {
  const kube::Object configuration(yaml(
      fmt::format("webhooks: [{{name: a, {}, rules: [{{apiGroups: ['*'], operations: [UPDATE], resources: ['{}']}}]}}]",
                  more, resources)));
  return hooksIn(kHooked, configuration,
                 {{"", "example.test", "things/status", "", "patch"}, {"", "", "pods", "", "get"}});
}

TEST(Doctor, AWebhookCountsOnlyIfItSeesOneOfOurWrites) {
  for (const char* seen : {"things/status", "things/*", "*/status", "*/*"})
    EXPECT_EQ(hooksWith(seen).size(), 1) << seen;
  for (const char* unseen : {"things", "*", "pods", "things/scale"}) EXPECT_TRUE(hooksWith(unseen).empty()) << unseen;
}

TEST(Doctor, AWebhookThatMayLetWritesPassIsNoProblem) {
  EXPECT_EQ(deadHooks(hooksWith("*/*").at(0), "is gone").level, Level::Problem);
  for (const char* lenient : {"failurePolicy: Ignore", "objectSelector: {matchLabels: {a: b}}"}) {
    EXPECT_EQ(deadHooks(hooksWith("*/*", lenient).at(0), "is gone").level, Level::Warning) << lenient;
  }
}

TEST(Doctor, AnEndpointIsReadyUnlessItSaysOtherwise) {
  const auto object = [](std::string_view text) { return kube::makeObject(yaml(text)); };
  EXPECT_EQ(causeOfSilence(object("spec: {}"), {object("endpoints: [{conditions: {}}]")}), "");
  EXPECT_NE(causeOfSilence(object("spec: {}"), {object("endpoints: [{conditions: {ready: false}}]")}), "");
  EXPECT_EQ(causeOfSilence(object("spec: {type: ExternalName}"), {}), "");
}

TEST(Doctor, ACrdMustBeThereAndServeOurVersionWithAStatus) {
  const auto judge = [](std::string_view version) {
    Definition definition{kHooked.resource(), {"v1"}};
    if (!version.empty()) {
      definition.crd = kube::makeObject(yaml(fmt::format(
          "{{spec: {{versions: [{}]}}, status: {{conditions: [{{type: Established, status: 'True'}}]}}}}", version)));
    }
    const Findings findings = judgeDefinitions({definition}, {Checkup{.kept = {kHooked}}});
    return findings.empty() || findings[0].level != Level::Problem ? "" : findings[0].message;
  };
  EXPECT_EQ(judge("{name: v1, served: true, subresources: {status: {}}}"), "");
  EXPECT_THAT(judge("{name: v1, served: true}"), testing::HasSubstr("no status subresource"));
  EXPECT_THAT(judge("{name: v1, served: false}, {name: v2, served: true}"), testing::HasSubstr("does not serve v1"));
  EXPECT_THAT(judge(""), testing::HasSubstr("waits for 1 CRD"));
}

}  // namespace
}  // namespace davit::cli::doctor
