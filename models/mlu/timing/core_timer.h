// The time of one core. It decodes steps in order into the IO, move and compute streams, which then
// run independently, each first in, first out.
//
// It keeps its own clocks, and waits in simulated time only where order between cores matters:
// before a DRAM transfer, at a barrier, and between jobs. It is a method, not a thread, since
// SystemC's threads confuse a program that is built with AddressSanitizer.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <optional>
#include <systemc>
#include <tlm>

#include "models/mlu/timing/costs.h"
#include "models/mlu/timing/dispatcher.h"

namespace presil::mlu {

class CoreTimer : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<CoreTimer> dram{"dram"};

  CoreTimer(const sc_core::sc_module_name& name, Dispatcher& dispatcher,
            const TimingParameters& parameters);

  // Makes it that member of each job of the slot, until the launch ends.
  void enlist(int slot, int member, int core);

 private:
  SC_HAS_PROCESS(CoreTimer);
  void run();

  // Each returns false, with the next trigger set, if it must be called again later.
  bool begin_job(Dispatcher::Slot& slot);
  bool play(Dispatcher::Slot& slot);
  bool end_job(Dispatcher::Slot& slot);
  bool perform(const Step& step, Dispatcher::Slot& slot);
  bool meet(Op barrier, Dispatcher::Slot& slot);
  bool occupy(const Step& step);
  bool reach(Picoseconds time);
  bool await(const sc_core::sc_event& event);

  // Tells the listener, if there is one, about the step in hand.
  void tell(Lane lane, Picoseconds start, Picoseconds end, std::uint64_t dram_bytes = 0) const {
    if (dispatcher_.listener != nullptr && end > start) send(lane, start, end, dram_bytes);
  }
  void send(Lane lane, Picoseconds start, Picoseconds end, std::uint64_t dram_bytes) const;
  // The core decodes nothing until then.
  void stall(Lane lane, Picoseconds until);

  Picoseconds transfer(const Step& step);
  [[nodiscard]] Picoseconds all_done() const;

  Dispatcher& dispatcher_;
  Costs costs_;
  Picoseconds task_start_;
  Picoseconds barrier_;
  sc_core::sc_event enlisted_;
  tlm::tlm_generic_payload payload_;
  int slot_ = 0;
  int member_ = 0;
  int core_ = 0;

  enum class Phase : std::uint8_t { beginning, playing, ending };
  Phase phase_ = Phase::beginning;
  std::uint64_t jobs_ = 0;
  bool scalar_done_ = false;               // of the step in hand
  std::optional<std::uint64_t> waits_in_;  // a barrier's round

  Picoseconds decode_ = 0;                        // when the next instruction is decoded
  Picoseconds ordered_ = 0;                       // when the last operation that is not async ends
  std::array<Picoseconds, stream_count> free_{};  // when a stream can start its next operation
  std::array<Picoseconds, stream_count> done_{};  // when its last one has taken effect
};

}  // namespace presil::mlu
