// Makes each variable's random initial value follow from the seed and its name alone. Two versions
// of a design then start alike, so their waves first differ where their behaviour does, and a seed
// that shows a missing reset still shows it after an edit.
#pragma once

#include <string>

namespace presil::rtl {

// Verilator's C++, with the generator seeded anew before each variable draws from it. Versions that
// seed by name themselves are left as they are.
std::string seeded_by_name(const std::string& code);

}  // namespace presil::rtl
