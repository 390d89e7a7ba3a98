#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/result.hpp"

namespace davit {

inline constexpr std::size_t kMaxFileSize = std::size_t{64} << 20;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Describes errno, as "<doing>: No such file or directory".
Error systemError(std::string_view doing);

/// Refuses more than kMaxFileSize.
Result<std::string> readFile(const std::string& path);
Result<std::optional<std::string>> readFileIfPresent(const std::string& path);
Result<std::string> readStandardInput();

/// Replaces the file in one step: readers, and a crash, see the old content or the new.
Result<> writeFileAtomically(const std::string& path, std::string_view content, unsigned mode);
/// Succeeds if the file is already gone.
Result<> removeFile(const std::string& path);

}  // namespace davit
