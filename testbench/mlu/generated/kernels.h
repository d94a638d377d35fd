// Writes a BANG C program of random scalar kernels. Each is correct, or has exactly one fault.
#pragma once

#include <optional>

#include "testbench/mlu/generated/interpreter.h"

namespace presil::test::generated {

struct Kernel {
  std::optional<Fault> fault;
  std::string output;  // what the program prints for it, if it is correct
};

struct Program {
  std::string source;  // its one argument is the number of the kernel to run
  std::vector<Kernel> kernels;
};

Program make_program(std::uint32_t seed, int kernels);

}  // namespace presil::test::generated
