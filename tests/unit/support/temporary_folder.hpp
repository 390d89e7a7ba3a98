#pragma once

#include <filesystem>

#include "base/crypto.hpp"
#include "base/files.hpp"
#include "support/values.hpp"

namespace davit::test {

/// A new folder, removed with its contents at the end of the test.
class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directory(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const {
    std::string file = path_ + "/" + name;
    must(writeFileAtomically(file, content, 0644));
    return file;
  }

 private:
  const std::string path_ = testing::TempDir() + "davit-" + randomText(12);
};

}  // namespace davit::test
