// A file that is written bit by bit, and replaces an earlier one whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "util/os/files.h"

namespace presil {

// Until commit() the bytes go to PATH.partial-PID, which is removed if commit() never comes. A
// pipe or a device gets them directly. Each method throws Error with the path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view text);
  void flush();
  void commit();

  // Where the bytes go until then, for a library that writes by name. Empty for a pipe or a device.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

  // Like commit(), but if there is an earlier file, it stays, and the draft keeps its own name.
  // Returns that name, or nothing.
  std::filesystem::path commit_beside();

 private:
  void put(std::string_view text);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // where a link leads
  std::filesystem::path draft_;
  Descriptor file_;
  std::string buffer_;
};

}  // namespace presil
