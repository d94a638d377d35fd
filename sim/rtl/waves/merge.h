// Joins the waveforms of a board's designs into one.
#pragma once

#include <filesystem>

#include "traces/waves/header.h"

namespace presil::rtl {

struct WavePart {
  std::filesystem::path file;
  std::string top;    // its top module's scope
  std::string scope;  // takes that one's place, and holds the part's other scopes too
};

// All have the same unit of time. Returns the header that was written. Throws Error.
waves::Header merge_waves(const std::vector<WavePart>& parts, const std::filesystem::path& file);

}  // namespace presil::rtl
