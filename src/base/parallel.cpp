#include "base/parallel.hpp"

#include <atomic>
#include <thread>

namespace davit {

Result<> inParallel(const std::vector<Task>& tasks, std::size_t width) {
  std::vector<Result<>> results(tasks.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < tasks.size(); i = next++) results[i] = tasks[i]();
  };
  {
    std::vector<std::jthread> threads;
    while (threads.size() + 1 < std::min(width, tasks.size())) threads.emplace_back(work);
    work();
  }
  for (const Result<>& result : results) TRY(result);
  return {};
}

}  // namespace davit
