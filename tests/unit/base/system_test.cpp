#include <filesystem>

#include "base/files.hpp"
#include "base/memo.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "support/fake_clock.hpp"
#include "support/temporary_folder.hpp"
#include "support/values.hpp"

namespace davit {
namespace {

using testing::HasSubstr;

Invocation shellScript(const std::string& script) { return {{"sh", "-c", script}, {{{"WORD", "hello"}}}}; }

TEST(Files, AReplacedFileHasTheNewModeAndLeavesNoDraft) {
  const test::TemporaryFolder folder;
  const std::string path = folder.write("file", "old");
  test::must(writeFileAtomically(path, "new", 0600));
  EXPECT_EQ(test::must(readFile(path)), "new");
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, OnlyAMissingFileIsAbsent) {
  const test::TemporaryFolder folder;
  EXPECT_FALSE(test::must(readFileIfPresent(folder.path() + "/missing")));
  EXPECT_THAT(test::failure(readFileIfPresent(folder.path())), HasSubstr("Is a directory"));
}

TEST(Files, AnEndlessFileIsRefused) { EXPECT_THAT(test::failure(readFile("/dev/zero")), HasSubstr("limit of 64 MiB")); }

TEST(Process, GetsItsEnvironmentAndGivesItsOutput) {
  EXPECT_EQ(test::must(runProgram(shellScript("echo $WORD"))), "hello\n");
}

TEST(Process, AFailureDoesNotRepeatWhatItPrinted) {
  EXPECT_EQ(test::failure(runProgram(shellScript("echo secret; exit 3"))), "sh exited with status 3");
}

TEST(Process, OneThatHangsIsKilled) {
  Invocation hanging = shellScript("exec sleep 600");
  hanging.timeout = 50ms;
  EXPECT_THAT(test::failure(runProgram(hanging)), HasSubstr("did not finish in time"));
}

TEST(Memo, KeepsAnAnswerUntilItExpiresButNeverAFailure) {
  const test::FakeClock clock;
  Memo<int> memo(clock);
  int fetches = 0;
  const auto fetch = [&]() -> Result<Expiring<int>> {
    if (++fetches == 1) return transient("not yet");
    return Expiring<int>{fetches, clock.now() + 1min};
  };
  EXPECT_FALSE(memo.get("key", fetch));
  EXPECT_EQ(test::must(memo.get("key", fetch)), 2);
  clock.advance(59s);
  EXPECT_EQ(test::must(memo.get("key", fetch)), 2);
  clock.advance(1s);
  EXPECT_EQ(test::must(memo.get("key", fetch)), 3);
}

TEST(Parallel, RunsEveryTaskAndReportsTheEarliestFailureInTheList) {
  std::atomic<int> ran = 0;
  std::vector<Task> tasks;
  tasks.reserve(20);
  for (int i = 0; i < 20; ++i) {
    tasks.emplace_back([&ran, i]() -> Result<> {
      ++ran;
      return i < 7 ? Result<>() : transient("task {}", i);
    });
  }
  EXPECT_EQ(test::failure(inParallel(tasks, 4)), "task 7");
  EXPECT_EQ(ran, 20);
}

}  // namespace
}  // namespace davit
