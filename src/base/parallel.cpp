#include "base/parallel.hpp"

#include <atomic>
#include <thread>

namespace davit {

void forEachInParallel(std::size_t count, std::size_t width, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> threads;
  while (threads.size() + 1 < std::min(width, count)) threads.emplace_back(drain);
  drain();
}

Result<> inParallel(const std::vector<Task>& tasks, std::size_t width) {
  std::vector<Result<>> results(tasks.size());
  forEachInParallel(tasks.size(), width, [&](std::size_t index) { results[index] = tasks[index](); });
  for (const Result<>& result : results) TRY(result);
  return {};
}

}  // namespace davit
