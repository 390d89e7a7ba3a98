#include "engine/read_index.hpp"

#include "kube/memory_objects.hpp"
#include "support/values.hpp"

namespace davit::engine {
namespace {

class ReadIndexTest : public testing::Test {
 protected:
  static kube::ObjectPtr secretWith(const kube::Key& key, const StringMap& labels = {}) {
    Json object = kube::skeleton(kube::kSecret, key);
    slot(object, "metadata.labels") = toObject(labels);
    return kube::makeObject(object);
  }

  ReadIndex::Recorder reader(const std::string& name) { return {index, source, {0, {"", name}}}; }

  Strings woken(const kube::ObjectPtr& before, const kube::ObjectPtr& after) {
    Strings names;
    for (const Job& job : index.readersOf({kube::kSecret, before, after})) names.push_back(job.key.name);
    return names;
  }

  kube::MemoryObjects source;
  ReadIndex index;
};

TEST_F(ReadIndexTest, AnObjectThatWasAbsentWakesWhoAskedForIt) {
  test::must(reader("by-name").get(kube::kSecret, {"a", "x"}));
  test::must(reader("by-namespace").list(kube::kSecret, "a", {}));
  test::must(reader("other-kind").get(kube::kConfigMap, {"a", "x"}));
  EXPECT_EQ(woken(nullptr, secretWith({"a", "x"})), (Strings{"by-name", "by-namespace"}));
  EXPECT_EQ(woken(nullptr, secretWith({"b", "x"})), Strings{});
}

TEST_F(ReadIndexTest, RelabellingWakesBothTheSelectorItLeftAndTheOneItJoined) {
  for (const char* team : {"x", "y", "z"})
    test::must(reader(team).list(kube::kSecret, "", kube::Selector::matching({{"team", team}})));
  EXPECT_EQ(woken(secretWith({"a", "s"}, {{"team", "x"}}), secretWith({"a", "s"}, {{"team", "y"}})),
            (Strings{"x", "y"}));
}

TEST_F(ReadIndexTest, ASelectionInOneNamespaceIsNotWokenFromAnother) {
  test::must(reader("job").list(kube::kSecret, "a", kube::Selector::matching({{"team", "x"}})));
  EXPECT_EQ(woken(nullptr, secretWith({"a", "s"}, {{"team", "x"}})), Strings{"job"});
  EXPECT_EQ(woken(nullptr, secretWith({"a", "s"}, {{"team", "y"}})), Strings{});
  EXPECT_EQ(woken(nullptr, secretWith({"b", "s"}, {{"team", "x"}})), Strings{});
}

TEST_F(ReadIndexTest, WhoReadOnlyKeysIsWokenOnlyWhenAnObjectJoinsOrLeaves) {
  test::must(reader("all").keys(kube::kSecret, "a", {}));
  test::must(reader("team").keys(kube::kSecret, "", kube::Selector::matching({{"team", "x"}})));
  const kube::ObjectPtr member = secretWith({"a", "s"}, {{"team", "x"}});
  EXPECT_EQ(woken(member, secretWith({"a", "s"}, {{"team", "x"}, {"other", "label"}})), Strings{});
  EXPECT_EQ(woken(member, secretWith({"a", "s"}, {{"team", "y"}})), Strings{"team"});
  EXPECT_EQ(woken(secretWith({"a", "s"}), member), Strings{"team"});
  EXPECT_EQ(woken(nullptr, member), (Strings{"all", "team"}));
  EXPECT_EQ(woken(member, nullptr), (Strings{"all", "team"}));
}

TEST_F(ReadIndexTest, AFailedReadIsRepeatedOnlyByTheNextPass) {
  struct Unreachable final : kube::Objects {
    mutable int reads = 0;
    Result<kube::ObjectPtr> get(const kube::Kind&, const kube::Key&) const override {
      return transient("failure {}", ++reads);
    }
    Result<std::vector<kube::ObjectPtr>> list(const kube::Kind&, const std::string&,
                                              const kube::Selector&) const override {
      return transient("no list");
    }
    Result<bool> serves(const kube::Kind&) const override { return true; }
  } const server;
  const ReadIndex::Recorder pass(index, server, {});
  EXPECT_EQ(test::failure(pass.get(kube::kSecret, {"a", "x"})), "failure 1");
  EXPECT_EQ(test::failure(pass.get(kube::kSecret, {"a", "x"})), "failure 1");
  EXPECT_EQ(test::failure(pass.get(kube::kSecret, {"a", "y"})), "failure 2");
  EXPECT_EQ(test::failure(ReadIndex::Recorder(index, server, {}).get(kube::kSecret, {"a", "x"})), "failure 3");
}

TEST_F(ReadIndexTest, ANewPassForgetsWhatTheLastOneRead) {
  test::must(reader("job").get(kube::kSecret, {"a", "old"}));
  test::must(reader("job").get(kube::kSecret, {"a", "new"}));
  EXPECT_FALSE(index.hasReader(kube::kSecret, {"a", "old"}));
  EXPECT_TRUE(index.hasReader(kube::kSecret, {"a", "new"}));
  EXPECT_EQ(woken(secretWith({"a", "old"}), nullptr), Strings{});
  EXPECT_EQ(woken(secretWith({"a", "new"}), nullptr), Strings{"job"});
}

TEST_F(ReadIndexTest, ForgettingAJobThatReadTwiceLeavesTheOtherReaders) {
  const auto twice = reader("twice");
  for (int i = 0; i < 2; ++i) test::must(twice.get(kube::kSecret, {"a", "x"}));
  test::must(reader("once").get(kube::kSecret, {"a", "x"}));
  index.forget({0, {"", "twice"}});
  EXPECT_EQ(woken(nullptr, secretWith({"a", "x"})), Strings{"once"});
  index.forget({0, {"", "once"}});
  EXPECT_FALSE(index.hasReader(kube::kSecret, {"a", "x"}));
}

}  // namespace
}  // namespace davit::engine
