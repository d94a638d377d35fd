// Operations whose results need no rounding, so that a check of the control path does not fail for
// a design's arithmetic.
#pragma once

#include "sim/board/stimulus/job.h"

namespace presil::fpga::control {

// As stimulus::random_job, for that engine, with no activation but ReLU, and with constants that
// are small powers of two.
stimulus::Job exact_job(stimulus::Random& random, Interface interface, Engine engine,
                        std::size_t least, std::size_t most);

// Small integers. Their range differs from call to call, and so does an output's scale.
void fill_exact(stimulus::Random& random, Type type, std::span<std::byte> bytes);

}  // namespace presil::fpga::control
