// The yardstick for a small builtin: a timed wait on a platform whose other threads wait too.
#include <deque>
#include <systemc>

#include "models/base/context.h"
#include "testbench/bench/mlu/cases.h"

namespace presil::bench {
namespace {

constexpr int threads = 4;  // one cluster's cores

struct Waiter : sc_core::sc_module {
  SC_HAS_PROCESS(Waiter);
  explicit Waiter(const sc_core::sc_module_name& name) : sc_module(name) { SC_THREAD(run); }
  void run() {
    for (const sc_core::sc_time cycle(1, sc_core::SC_NS);;) wait(cycle);
  }
};

}  // namespace

void systemc_waits(int count) {
  static Context& context = *new Context;
  static auto& waiters = *new std::deque<Waiter>;
  context.activate();
  while (waiters.size() < threads) waiters.emplace_back(sc_core::sc_gen_unique_name("waiter"));
  sc_core::sc_start(static_cast<double>(count) / threads, sc_core::SC_NS);
}

}  // namespace presil::bench
