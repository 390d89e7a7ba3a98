#include "base/log.hpp"

#include <array>
#include <atomic>
#include <cstdio>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace davit::log {
namespace {

enum Level : std::size_t { Debug, Info, Warn, Failure };
constexpr std::array<std::string_view, 4> kLevelNames = {"debug", "info", "warn", "error"};

std::atomic<std::size_t> leastLevel = Warn;
std::atomic<bool> writesJson = false;

void writeRecord(Level level, std::string_view message, const Fields& fields) {
  if (level < leastLevel) return;
  const std::string_view label = kLevelNames.at(level);
  const TimePoint now = std::chrono::system_clock::now();
  std::string line;
  if (writesJson) {
    JsonObject record{{"time", formatMicroTime(now)}, {"level", label}, {"msg", message}};
    for (const auto& [key, value] : fields) record[key] = value;
    // Of the controls, JSON leaves DEL and the C1 set as they are. `printable` spells the latter as JSON does.
    line = replaceAll(toJson(record), "\x7F", "\\u007f");
  } else {
    line = fmt::format("{} {:5} {}", formatTime(now), label, message);
    for (const auto& [key, value] : fields) {
      const bool bare = !value.empty() && value.find_first_of(" \"=") == std::string::npos;
      line += fmt::format(" {}={}", key, bare ? value : toJson(Json(value)));
    }
  }
  // One call, so that lines from different threads stay whole. There is nowhere to report its failure.
  std::ignore = std::fputs((printable(line) + "\n").c_str(), stderr);
}

}  // namespace

void configure(const std::string& level, std::string_view format) {
  leastLevel = std::ranges::find(kLevelNames, level) - kLevelNames.begin();
  writesJson = format == "json";
}

void debug(std::string_view message, const Fields& fields) { writeRecord(Debug, message, fields); }
void info(std::string_view message, const Fields& fields) { writeRecord(Info, message, fields); }
void warn(std::string_view message, const Fields& fields) { writeRecord(Warn, message, fields); }
void error(std::string_view message, const Fields& fields) { writeRecord(Failure, message, fields); }

}  // namespace davit::log
