// The board that a recording begins with.
#pragma once

#include <string>

namespace presil::recording {

struct RecordedBoard {
  std::string family;
  std::string text;  // of its file
  std::string path;  // of that file, for the family "soc"
};

// Throws Error.
RecordedBoard board_of(const std::string& recording);

}  // namespace presil::recording
