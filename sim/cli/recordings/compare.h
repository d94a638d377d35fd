// `presil diff` of two recordings.
#pragma once

#include <filesystem>
#include <string>

namespace presil::recording {

struct Comparison {
  bool equal = false;
  std::string text;  // the first difference and a summary
};

// Streams both. Throws Error if one cannot be read to its end, or neither has used a device.
Comparison compare(const std::filesystem::path& left, const std::filesystem::path& right,
                   bool ignore_time);

}  // namespace presil::recording
