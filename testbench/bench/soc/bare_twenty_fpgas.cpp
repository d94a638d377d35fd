// Prints the bare loop's seconds. It is a program of its own, which only ./dev bench builds, since
// its design takes long to compile.
#include <Vtwenty.h>

#include <iostream>

#include "testbench/bench/soc/bare_add.h"

int main() {
  using namespace presil::bench;
  std::cout << bare_add_seconds<Vtwenty>(twenty_fpgas_elements) << '\n';
}
