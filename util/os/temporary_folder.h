// A new folder in the system's temporary one, removed with the object.
#pragma once

#include <filesystem>
#include <string>

namespace presil {

class TemporaryFolder {
 public:
  // Its name starts with `prefix`. Throws Error.
  explicit TemporaryFolder(const std::string& prefix = "presil-");
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path path;  // absolute
};

}  // namespace presil
