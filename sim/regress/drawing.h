// Draws an excerpt of a waveform as SVG, for the classes of the report page's style sheet.
#pragma once

#include <string>

#include "sim/regress/excerpt.h"

namespace presil::regress {

std::string draw(const Excerpt& excerpt);

}  // namespace presil::regress
