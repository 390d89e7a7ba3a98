#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace davit {
namespace {

Result<std::string> readToEnd(int descriptor, std::string_view name) {
  std::string content;
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()));
    if (count < 0) return systemError(fmt::format("cannot read {}", name));
    if (count == 0) return content;
    content.append(buffer.data(), count);
    if (content.size() > kMaxFileSize)
      return invalid("{} is larger than the limit of {} MiB", name, kMaxFileSize >> 20);
  }
}

bool writeDurably(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, content.data(), content.size()));
    if (count < 0) return false;
    content.remove_prefix(count);
  }
  return fsync(descriptor) == 0;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Error systemError(std::string_view doing) { return refused("{}: {}", doing, std::generic_category().message(errno)); }

Result<std::string> readFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return systemError("cannot read " + path);
  return readToEnd(file.get(), path);
}

Result<std::optional<std::string>> readFileIfPresent(const std::string& path) {
  if (::access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) return std::optional<std::string>();
  return std::optional(TRY(readFile(path)));
}

Result<std::string> readStandardInput() { return readToEnd(STDIN_FILENO, "standard input"); }

Result<> writeFileAtomically(const std::string& path, std::string_view content, unsigned mode) {
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return systemError("cannot write " + path);
  if (fchmod(file.get(), mode) == 0 && writeDurably(file.get(), content) && rename(draft.c_str(), path.c_str()) == 0) {
    return {};
  }
  Error error = systemError("cannot write " + path);
  unlink(draft.c_str());
  return error;
}

Result<> removeFile(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) return systemError("cannot remove " + path);
  return {};
}

}  // namespace davit
