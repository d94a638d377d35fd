// Compares two waveforms in one pass. Values count as they stand at the end of each time.
#pragma once

#include "traces/waves/pairing.h"
#include "traces/waves/reader.h"

namespace presil::waves {

using Femtoseconds = __int128;

struct Difference {
  std::size_t pair = 0;   // in Pairing::pairs
  Femtoseconds time = 0;  // when it first differs
  std::array<std::string, 2> values;
  std::uint64_t count = 0;  // of the times at which either file gives it a value and they differ
  // The files start with these values, and then agree. Registers without a reset do that.
  bool is_initial = false;
};

struct Comparison {
  Pairing pairing;
  std::vector<Difference> differences;  // earliest first, but the initial ones last
  std::array<Femtoseconds, 2> ends{};   // values are compared up to the earlier one
};

// Reads both to their ends. Throws Error if either is bad or has no values, or if no signal is in
// both.
Comparison compare(Reader& first, Reader& second, const Selection& selection);

}  // namespace presil::waves
