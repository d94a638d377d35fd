// From the options of a run to the design that stands in for an MLU's vector unit.
#pragma once

#include <optional>
#include <vector>

#include "models/mlu/isa/chip.h"
#include "sim/rtl/plugin/plugin.h"
#include "sim/session/settings.h"
#include "util/os/number_range.h"

namespace presil::rtl {

// The one that --rtl names, or else presil's own. Throws Error if it does not fit the generation,
// which is unknown until a program without --board has chosen its chip.
const Plugin& chosen_vector_plugin(std::optional<mlu::Generation> generation,
                                   const Settings& settings);

// Throws Error if --waves-cores names a core that the chip lacks.
void require_traced_cores(const mlu::Chip& chip, const Settings& settings);

// Of --waves-cores: "0,4..7". Throws Error.
std::vector<NumberRange> parse_cores(std::string_view text);

}  // namespace presil::rtl
