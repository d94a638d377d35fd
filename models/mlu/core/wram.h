// A kernel sees WRAM as 16 or 64 banks. A pointer into it gives a bank, in equal steps, and a place
// in that bank. A variable has an equal share of each bank, and presil keeps its shares side by
// side.
#pragma once

#include "models/mlu/core/machine.h"

namespace presil::mlu {

// Where the bytes are kept that a kernel means by this region. One that is in no WRAM variable
// stays as it is, for the checks to name. Throws FinalFinding if it leaves its variable's share of
// a bank.
Region in_banks(const Core& core, const Builtin& builtin, const char* operand,
                const Region& region);

std::int64_t bank_count(const Core& core);
// From one bank to the next, as a kernel counts.
std::int64_t bank_stride(const Core& core);

// A plain copy gives each bank an equal piece. This makes its two sides those of a strided one.
void spread_over_banks(const Core& core, Region& in_wram, Region& other);

}  // namespace presil::mlu
