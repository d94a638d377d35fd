#pragma once

namespace presil::bench {

// The best time of the operation on the Verilated design alone, with a memory that has the same
// latency as the board's and checks nothing.
double bare_scaler_seconds();

}  // namespace presil::bench
