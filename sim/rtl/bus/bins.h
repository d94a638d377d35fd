// Functional coverage of one port: which of the things that a bus may do it has met.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

namespace presil::rtl {

enum class Bin {
  // At a master port.
  arready_low,
  read_data_paused,
  reads_reordered,
  reads_interleaved,
  awready_low,
  wready_low,
  response_delayed,
  awready_waited_for_wvalid,
  wready_waited_for_awvalid,
  address_taken_first,
  data_taken_first,
  responses_reordered,
  // At a slave port.
  address_offered_first,
  data_offered_first,
  both_offered_together,
  bready_low,
  write_behind_response,
  rready_low,
  read_behind_data,
  count
};

class Bins {
 public:
  using Counter = std::atomic<std::uint64_t>;
  // Gives the counter of the port's bin with that name.
  using CounterFor = std::function<Counter&(std::string_view bin)>;

  // With no function, nothing is counted.
  explicit Bins(CounterFor counter_for) : counter_for_(std::move(counter_for)) {}

  // The port can reach that bin, which counts as missed until it is hit.
  void declare(Bin bin) {
    if (counter_for_ && counter_of(bin) == nullptr) add_counter(bin);
  }

  void hit(Bin bin) {
    if (Counter* counter = counter_of(bin)) counter->fetch_add(1, std::memory_order_relaxed);
  }

 private:
  Counter*& counter_of(Bin bin) { return counters_[static_cast<std::size_t>(bin)]; }
  void add_counter(Bin bin);

  CounterFor counter_for_;
  std::array<Counter*, static_cast<std::size_t>(Bin::count)> counters_{};
};

}  // namespace presil::rtl
