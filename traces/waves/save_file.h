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

// waves.fst gives waves.gtkw.
std::filesystem::path save_file_of(const std::filesystem::path& waves);

// The window shows `span` ticks from `start`. Throws Error.
void write_save_file(const std::filesystem::path& waves, const Header& header,
                     const std::vector<Group>& groups, std::uint64_t start, std::uint64_t span);

}  // namespace presil::waves
