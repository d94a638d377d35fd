// The arithmetic rules of docs/engines.md, worked out with MPFR. Elements are given as their bits.
#pragma once

#include <cstdint>

#include "models/fpga/math/function.h"

namespace presil::fpga::oracle {

// The one right result, for a function without sigmoid, tanh or softmax.
std::uint32_t exact(const Function& function, std::uint32_t x, std::uint32_t y);

// The fp32 value that reaches the activation.
double argument(const Function& function, std::uint32_t x, std::uint32_t y);

// The true result of sigmoid, tanh or softmax, to double precision. `other` is softmax's partner.
double ideal(Activation activation, double argument, double other);

double decode(Type type, std::uint32_t bits);
std::uint32_t encode(Type type, double value);  // to nearest even
std::uint64_t scale(std::uint32_t magnitude);

}  // namespace presil::fpga::oracle
