#include "engine/status.hpp"

#include "support/fake_clock.hpp"
#include "support/values.hpp"

namespace davit::engine {
namespace {

class StatusTest : public testing::Test {
 protected:
  /// Reports a minute later than the last time, and says whether that changed anything.
  bool report(const Status& status) {
    now += 1min;
    const Json next = nextStatus(kube::Object(object), status, description, 7, schema, now);
    return std::exchange(slot(object, "status"), next) != next;
  }
  [[nodiscard]] Json ready() const { return kube::Object(object).condition("Ready"); }

  Description description{.conditionStyle = ConditionStyle::ClusterApi};
  Json object = test::yaml("status: {id: theirs, conditions: [{type: Other, status: 'True'}]}");
  Json schema;
  TimePoint now = test::FakeClock::kStart;
};

TEST_F(StatusTest, TheSameReportAgainChangesNothing) {
  description.statusTimestamp = "lastUpdated";
  const Status status{.fields = {{"ready", true}}, .conditions = {{"Ready", true}}};
  EXPECT_TRUE(report(status));
  EXPECT_FALSE(report(status));
}

TEST_F(StatusTest, WhatIsNotMentionedStays) {
  report({.conditions = {{"Ready", true}}});
  EXPECT_EQ(textAt(object, "status.id"), "theirs");
  EXPECT_FALSE(kube::Object(object).condition("Other").is_null());
  report({.fields = {{"id", nullptr}}, .withdrawnConditions = {"Ready"}});
  EXPECT_FALSE(objectAt(object, "status").contains("id"));
  EXPECT_TRUE(ready().is_null());
}

TEST_F(StatusTest, TheTransitionTimeMovesOnlyWithTheStatus) {
  report({.conditions = {{"Ready", false, "One"}}});
  const std::string first = textAt(ready(), "lastTransitionTime");
  report({.conditions = {{"Ready", false, "Two"}}});
  EXPECT_EQ(textAt(ready(), "lastTransitionTime"), first);
  report({.conditions = {{"Ready", true}}});
  EXPECT_EQ(textAt(ready(), "lastTransitionTime"), formatTime(now));
  EXPECT_FALSE(objectAt(ready()).contains("reason"));
}

TEST_F(StatusTest, OnlyWhatTheServedSchemaDeclaresIsWritten) {
  schema = test::yaml("properties: {id: {}, conditions: {items: {properties: {type: {}, status: {}}}}}");
  report({.fields = {{"initialization", true}}, .conditions = {{"Ready", true}}});
  EXPECT_EQ(at(object, "status"),
            test::yaml("{id: theirs, conditions: [{type: Other, status: 'True'}, {type: Ready, status: 'True'}]}"));
}

TEST_F(StatusTest, AMessageIsCutToWhatTheSchemasAllow) {
  report({.conditions = {{"Ready", false, "Why", std::string(20'000, 'x')}}});
  EXPECT_EQ(textAt(ready(), "message").size(), 10240);
}

}  // namespace
}  // namespace davit::engine
