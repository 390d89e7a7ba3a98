#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Structured logging to standard error. Any thread may call.
namespace davit::log {

using Fields = std::vector<std::pair<std::string_view, std::string>>;

/// Level: debug, info, warn or error. Format: text or json. Until it is called, only warnings and errors show.
void configure(const std::string& level, std::string_view format);

void debug(std::string_view message, const Fields& fields = {});
void info(std::string_view message, const Fields& fields = {});
void warn(std::string_view message, const Fields& fields = {});
void error(std::string_view message, const Fields& fields = {});

}  // namespace davit::log
