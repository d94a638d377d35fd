// The parts of the FPGA benchmark that run under presil. Each prints rows.
#pragma once

#include <string>

namespace presil::bench {

struct Request {
  std::string board;
  double number;  // the rows' target, or what the part says
};

// Engine calls, beside bare loops.
void large(const Request& request);
void sizes(const Request& request);
void activations(const Request& request);
void round_trips(const Request& request);
void real_time(const Request& request);  // the number is the board's time for the add

// The rest of the runtime, beside the C library.
void cache(const Request& request);
void allocations(const Request& request);
void reuse(const Request& request);
void kernels(const Request& request);

// Fixed costs, and their growth.
void traps(const Request& request);
void growth(const Request& request);

}  // namespace presil::bench
