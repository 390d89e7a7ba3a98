#pragma once

#include "base/json.hpp"

/// The two kinds of value in a step that do not print as they are: unknown and secret.
namespace davit::engine {

/// Stands for text that only an earlier step can give. It may be part of a longer string, or of a key. It is a Unicode
/// noncharacter, which no manifest has reason to hold.
inline constexpr std::string_view kUnknown = "\uFDD0";

/// Whether any part of the text is unknown.
bool isUnknown(std::string_view text);
bool holdsUnknown(const Json& value);

/// Marks a value that must never print. If `shown` is given, it prints in the value's place: a config with its
/// passwords masked, say.
Json secret(Json value, Json shown = nullptr);
bool isSecret(const Json& value);
bool holdsSecret(const Json& value);

/// The value to send: secrets unmarked.
Json revealed(const Json& value);
/// The value to print: "(sensitive)" for secrets and "(known after apply)" for unknowns.
Json redacted(const Json& value);
std::string redactedText(std::string_view text);

/// Whether `actual` is what `promised` said it would be, given that unknowns may turn out as anything.
bool fulfils(const Json& actual, const Json& promised);
bool fulfilsText(std::string_view actual, std::string_view promised);

}  // namespace davit::engine
