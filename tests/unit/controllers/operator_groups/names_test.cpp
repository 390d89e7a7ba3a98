#include "controllers/operator_groups/names.hpp"

#include "controllers/operator_groups/provided_apis.hpp"
#include "world.hpp"

namespace davit::operator_groups {
namespace {

TEST(Names, EqualThoseOfOlm) {
  EXPECT_EQ(olmRoleName(kGroupKey, "admin"), kAdminRole);
  EXPECT_EQ(olmRoleName({"team-b", "operators"}, "admin"),
            "olm.og.operators.admin-312ESMOY7zdTWl0f24nOPQPwsVL6IeccBpEdlH");
  EXPECT_EQ(aggregationLabel("Widget.v1.example.com", "admin"), kWidgetAdmins);
}

TEST(Names, HaveNoLeadingZeros) {
  EXPECT_EQ(olmRoleName({"platform", "global"}, "edit"), "olm.og.global.edit-7aWRV3qLHMzk1Q1sJufkEHiaz5xkhWLYi8r8n");
  EXPECT_EQ(aggregationLabel("Topic.v2alpha1.example.com", "view"),
            "olm.opgroup.permissions/aggregate-to-2225dbfea472c12-view");
}

TEST(Names, OfLongGroupsAreCutYetDistinct) {
  const std::string stem(252, 'a');
  const std::string one = olmRoleName({"team-a", stem + "1"}, "view");
  EXPECT_EQ(one.size(), 253);
  EXPECT_THAT(one, HasSubstr("aaa.view-"));
  EXPECT_NE(one, olmRoleName({"team-a", stem + "2"}, "view"));
}

TEST(Names, ThatAreOpaqueDependOnTheUidAlone) {
  EXPECT_THAT(opaqueRoleName("uid-1", "edit"), testing::MatchesRegex("olm\\.operatorgroup\\.edit-[0-9a-zA-Z]{36,38}"));
  EXPECT_NE(opaqueRoleName("uid-1", "edit"), opaqueRoleName("uid-2", "edit"));
}

class ProvidedApis : public World {
 protected:
  GroupApis apisOf(std::string_view group) {
    return groupApis(*put(kOperatorGroup, kGroupKey, group), must(objects.list(kCsv, "team-a", {})), true);
  }

  const kube::Key csv{"team-a", "widgets"};
  const std::string stale = "metadata: {annotations: {olm.providedAPIs: Old.v1.example.com}}";
};

TEST_F(ProvidedApis, AreReadWithoutSpacesTwinsOrHalfKeys) {
  const auto group =
      put(kOperatorGroup, kGroupKey, "metadata: {annotations: {olm.providedAPIs: ' B.v1.x , Pod.v1.,,A.v1,B. v1.x'}}");
  EXPECT_THAT(annotatedApis(*group), ElementsAre("B.v1.x", "Pod.v1."));
}

TEST_F(ProvidedApis, ComeFromCrdsAndApiServicesInAnyPhase) {
  put(kCsv, csv, kWidgetCsv);
  put(kCsv, csv, R"(
spec: {apiservicedefinitions: {owned: [{name: gauges, kind: Gauge, version: v2, group: metrics.io}]}}
status: {phase: Failed})");
  EXPECT_THAT(apisOf("{}").granted, ElementsAre("Gauge.v2.metrics.io", "Widget.v1.example.com"));
}

TEST_F(ProvidedApis, DoNotComeFromCopiesOrFromACsvWithAGrouplessCrd) {
  for (const char* flaw : {"metadata: {labels: {olm.copiedFrom: elsewhere}}", "status: {reason: Copied}",
                           "metadata: {annotations: {olm.operatorNamespace: elsewhere}}",
                           "spec: {customresourcedefinitions: {owned: [{name: a.b, kind: A}, {name: dotless}]}}"}) {
    objects.erase(kCsv, csv);
    put(kCsv, csv, kWidgetCsv);
    put(kCsv, csv, flaw);
    EXPECT_THAT(apisOf("{}").granted, IsEmpty()) << flaw;
  }
}

TEST_F(ProvidedApis, ThatNoCsvProvidesArePrunedAndNoneAreAdded) {
  put(kCsv, csv, kWidgetCsv);
  const GroupApis apis = apisOf(stale);
  EXPECT_THAT(apis.granted, ElementsAre("Widget.v1.example.com"));
  EXPECT_EQ(apis.pruned, ApiSet());
}

TEST_F(ProvidedApis, OfAStaticGroupAreNeverPruned) {
  const GroupApis apis = apisOf(stale + "\nspec: {staticProvidedAPIs: true}");
  EXPECT_THAT(apis.granted, ElementsAre("Old.v1.example.com"));
  EXPECT_FALSE(apis.pruned);
}

TEST_F(ProvidedApis, AreNotPrunedWhileAPendingCsvHasAnUnlistedOne) {
  put(kCsv, csv, kWidgetCsv);
  put(kCsv, csv, "status: {phase: Pending}");
  EXPECT_FALSE(apisOf(stale).pruned);
  put(kCsv, csv, "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}");
  EXPECT_TRUE(apisOf(stale).pruned);
}

}  // namespace
}  // namespace davit::operator_groups
