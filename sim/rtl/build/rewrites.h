// Changes to the C++ that Verilator 5.006 makes of a design. Each leaves other versions' as it is.
#pragma once

#include <string>

namespace presil::rtl {

// Each variable's random initial value then follows from the seed and its name alone. So two
// versions of a design start alike, and a seed that shows a missing reset still does after an edit.
std::string seeded_by_name(const std::string& code);

// Inputs change only at the falling edge, so the logic that they feed need not settle again at the
// rising one, unless the clock feeds it too.
std::string settling_once_a_cycle(std::string code);

}  // namespace presil::rtl
