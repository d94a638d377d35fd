// A program with a SystemC simulation of its own, which uses the device from a process of it.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <systemc>

#include "driver.h"

int sc_main(int /*argc*/, char** /*argv*/) {
  sc_core::sc_spawn([] {
    for (int i = 0; i < 3; ++i) {
      Driver().check_an_add();
      sc_core::wait(1, sc_core::SC_NS);
    }
  });
  sc_core::sc_start();
  REQUIRE(sc_core::sc_time_stamp() == sc_core::sc_time(3, sc_core::SC_NS));
  std::puts("done");
  return 0;
}
