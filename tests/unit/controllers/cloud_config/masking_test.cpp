#include "controllers/cloud_config/masking.hpp"

#include "converting.hpp"

namespace davit::cloud_config {
namespace {

MaskedChange masked(std::string_view platform, std::string_view before, std::string_view after) {
  return maskChange(*findPlatform(platform), before, after);
}

TEST(Masking, AChangeOfOnlyAPasswordShows) {
  const MaskedChange change = masked("VSphere", "global:\n  password: a\n  port: 1\n  user: u\n",
                                     "global:\n  password: b\n  port: 1\n  user: u\n");
  EXPECT_EQ(change.before, "global:\n  password: (sensitive)\n  port: 1\n  user: (sensitive)\n");
  EXPECT_EQ(change.after, "global:\n  password: (sensitive, changed)\n  port: 1\n  user: (sensitive)\n");
}

TEST(Masking, AChangeOfOnlyACommentShows) {
  const MaskedChange change = masked("GCP", "[global] ; a\n", "[global] ; b\n");
  EXPECT_NE(change.before, change.after);
}

TEST(Masking, IniKeepsItsLayout) {
  EXPECT_EQ(masked("VSphere", "", "[Global]\n  secret-name  = \"s\"\n  password     = a\\\nb # c\n").after,
            "[Global]\n  secret-name  = \"s\"\n  password     = (sensitive) ; (comment hidden)\n");
}

TEST(Masking, ASecretIsHiddenWhereverItSlipped) {
  const std::multimap<std::string, std::string> cases = {
      {"VSphere", "[Global]\npsswrd = hunter2"},
      {"VSphere", "[Global]\nhunter2"},
      {"VSphere", "[Global]\nhunter2=="},
      {"VSphere", "; password = hunter2\n[Global]"},
      {"VSphere", "global: {password: {hunter2: }} # hunter2"},
      {"VSphere", "global: {password:hunter2}"},
      {"VSphere", "global:\n  password: |\n    a\n    hunter2"},
      {"VSphere", "vcenter: {a: {other: [hunter2]}}"},
      {"AWS", "[ServiceOverride \"1\"]\nURL = https://a:hunter2@b"},
      {"Azure", R"({"aadClientSecret": "hunter2", "aadClientCertPassword": "hunter2"})"},
      {"OpenStack", "[Global]\napplication-credential-secret = hunter2"},
      {"GCP", "[global]\ntoken-body = hunter2"},
      {"IBMCloud", "[provider]\napiKey = hunter2"}};
  for (const auto& [platform, text] : cases) {
    const MaskedChange change = masked(platform, text, text);
    EXPECT_THAT(change.before.value_or("") + change.after.value_or(""), Not(HasSubstr("hunter2")));
    EXPECT_TRUE(change.hidesAnything) << text;
  }
}

TEST(Masking, TextThatDoesNotParseShowsNothing) {
  for (const char* text :
       {"[Global]\npassword = \"hunter2", "password hunter2", "a: [", "a: 1\n---\nb: 2", "user hunter2: x"}) {
    EXPECT_EQ(masked("GCP", text, "").before, std::nullopt) << text;
  }
}

TEST(Masking, AConfigWithoutCredentialsIsShownWhole) {
  EXPECT_FALSE(
      masked("VSphere", "", "global:\n  secretName: s\nvcenter:\n  vc-user.key.com:\n    port: 1\n").hidesAnything);
  EXPECT_FALSE(masked("AWS", "", must(tryConverting("AWS", ""))).hidesAnything);
  EXPECT_FALSE(masked("Azure", "", R"({"cloud":"a"})").hidesAnything);
}

TEST(Masking, OnlyCertificatesCountAsABundle) {
  const std::string certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  EXPECT_TRUE(isCertificateBundle(certificate + certificate));
  EXPECT_FALSE(isCertificateBundle(certificate + replaceAll(certificate, "CERTIFICATE", "PRIVATE KEY")));
}

}  // namespace
}  // namespace davit::cloud_config
