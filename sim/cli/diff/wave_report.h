// A comparison of two waveforms, in words.
#pragma once

#include "traces/waves/compare.h"

namespace presil::cli {

struct WaveReport {
  bool equal = false;
  std::string text;
};

// With `common_only`, a signal that one file lacks is no difference. Lists end after `max_lines`
// lines.
WaveReport report_waves(const waves::Comparison& comparison,
                        const std::array<std::string, 2>& files, bool common_only,
                        std::size_t max_lines);

}  // namespace presil::cli
