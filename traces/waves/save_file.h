// The save file that makes GTKWave open a waveform with its useful signals in groups.
#pragma once

#include <filesystem>

#include "traces/waves/header.h"

namespace presil::waves {

struct Group {
  std::string name;
  std::vector<std::string> patterns;  // as for selects(); a group with no match is left out
  bool decimal = false;
  bool closed = false;
};

// waves.fst gives waves.gtkw. A file that someone else has written or changed keeps its name, and
// presil's becomes waves-1.gtkw, and so on.
std::filesystem::path save_file_of(const std::filesystem::path& waves);

// The window shows `span` ticks from `start`. Returns a line that tells the user what to open.
// Throws Error.
std::string write_save_file(const std::filesystem::path& waves, const Header& header,
                            const std::vector<Group>& groups, std::uint64_t start,
                            std::uint64_t span);

// Changes presil's own save file of those waves: it opens at the marker, with that group on top.
// Throws Error.
void focus_save_file(const std::filesystem::path& waves, const Header& header, const Group& group,
                     std::uint64_t start, std::uint64_t marker);

}  // namespace presil::waves
