#include "kube/manifests.hpp"

#include "support/values.hpp"

namespace davit::test {
namespace {

Strings typesIn(std::string_view text) {
  Strings types;
  must(kube::readManifests(
      text, "f", [&](const kube::Manifest& manifest) { types.push_back(manifest.apiVersion + " " + manifest.kind); }));
  return types;
}

TEST(Manifests, ListsAreFlattenedAtAnyDepth) {
  EXPECT_EQ(typesIn("{kind: List, items: [{apiVersion: v1, kind: A}, {items: [{apiVersion: v2, kind: B}]}]}"),
            (Strings{"v1 A", "v2 B"}));
  EXPECT_EQ(typesIn("{apiVersion: v1, kind: List, items: null}"), Strings());
}

TEST(Manifests, OnlyATypedListLendsItsTypeToItsItems) {
  EXPECT_EQ(typesIn("{apiVersion: v1, kind: SecretList, items: [{}, {kind: Pod}]}"), (Strings{"v1 Secret", "v1 Pod"}));
  EXPECT_EQ(typesIn("{apiVersion: v1, kind: List, items: [{}]}"), Strings{" "});
}

TEST(Manifests, APathLeadsToItsValueOrToTheNearestFieldAboveIt) {
  std::map<std::string, std::string> places;
  must(kube::readManifests("spec:\n  a: 1\n  a.b/c: 2\n  list:\n  - x\n  - z: 3\n", "f", [&](const auto& manifest) {
    for (const char* path : {"", "spec.a", "spec.a.b/c", "spec[a.b/c]", "spec.list[1].z", "spec.list[7]", "spec.ab"}) {
      places[path] = manifest.locate(path).in("f");
    }
  }));
  EXPECT_EQ(places, (std::map<std::string, std::string>{{"", "f:1:1"},
                                                        {"spec.a", "f:2:6"},
                                                        {"spec.a.b/c", "f:3:10"},
                                                        {"spec[a.b/c]", "f:3:10"},
                                                        {"spec.list[1].z", "f:6:8"},
                                                        {"spec.list[7]", "f:4:3"},
                                                        {"spec.ab", "f:1:1"}}));
}

}  // namespace
}  // namespace davit::test
