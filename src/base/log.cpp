#include "base/log.hpp"

#include <atomic>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace davit::log {
namespace {

std::atomic<bool> writesJson = false;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("davit", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    made.set_level(spdlog::level::warn);
    return made;
  }();
  return instance;
}

void writeRecord(spdlog::level::level_enum level, std::string_view label, std::string_view message,
                 const Fields& fields) {
  if (!logger().should_log(level)) return;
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
  logger().log(level, spdlog::string_view_t(printable(line)));
}

}  // namespace

void configure(const std::string& level, std::string_view format) {
  logger().set_level(spdlog::level::from_str(level));
  writesJson = format == "json";
}

void debug(std::string_view message, const Fields& fields) {
  writeRecord(spdlog::level::debug, "debug", message, fields);
}
void info(std::string_view message, const Fields& fields) { writeRecord(spdlog::level::info, "info", message, fields); }
void warn(std::string_view message, const Fields& fields) { writeRecord(spdlog::level::warn, "warn", message, fields); }
void error(std::string_view message, const Fields& fields) {
  writeRecord(spdlog::level::err, "error", message, fields);
}

}  // namespace davit::log
