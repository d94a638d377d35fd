// The registers of designs/summer.sv, and of its model.
#pragma once

#include <cstdint>

namespace summer {

enum Register : std::uint8_t {
  control,  // a write queues a job; bit 0 reads as done, and the read clears it
  source,
  destination,
  count,
  interrupt_enable,
  finished,  // how many jobs; a write clears the interrupt
  sums,      // a FIFO with the last sum of each job
  cycles,    // that it has worked
};

}  // namespace summer
