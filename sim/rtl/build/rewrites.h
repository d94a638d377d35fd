// The one change to the C++ that Verilator 5.006 makes of a design. Verilator has no public way to
// get this, and `presil diff` needs it. Code that it does not recognise is left as it is.
#pragma once

#include <string>

namespace presil::rtl {

// Each variable's random initial value then follows from the seed and its name alone. So two
// versions of a design start alike, and a seed that shows a missing reset still does after an edit.
std::string seeded_by_name(const std::string& code);

}  // namespace presil::rtl
