#include "testbench/bench/soc/bare_scaler.h"

#include <Vscaler.h>

#include <numeric>
#include <stdexcept>
#include <vector>

#include "testbench/bench/soc/work.h"
#include "testbench/bench/support/race.h"

namespace presil::bench {
namespace {

class BareScaler {
 public:
  BareScaler() {
    std::iota(memory_.begin(), memory_.begin() + scaler_words, 0);
    design_.m_axi_arready = design_.m_axi_awready = design_.m_axi_wready = design_.s_axi_bready = 1;
    design_.s_axi_awvalid = design_.s_axi_arvalid = design_.m_axi_rvalid = design_.m_axi_bvalid = 0;
    design_.rst_n = 0;
    clock();
    design_.rst_n = 1;
    write(destination, scaler_words * sizeof(std::uint32_t));
    write(count, scaler_words);
    write(factor, scaler_factor);
  }

  void run() {
    write(control, 1);
    while (design_.irq == 0) cycle();
    write(status, 1);
    if (memory_.back() != (scaler_words - 1) * scaler_factor)
      throw std::runtime_error("the bare loop is wrong");
  }

 private:
  void clock() {
    design_.clk = 0;
    design_.eval();
    design_.clk = 1;
    design_.eval();
  }

  void write(ScalerRegister index, std::uint32_t value) {
    design_.s_axi_awaddr = index * sizeof value;
    design_.s_axi_wdata = value;
    design_.s_axi_awvalid = design_.s_axi_wvalid = 1;
    cycle();
    design_.s_axi_awvalid = design_.s_axi_wvalid = 0;
    cycle();
  }

  // The design has one burst under way at a time, and is always ready.
  void cycle() {
    if (design_.m_axi_arvalid != 0) {
      read_word_ = design_.m_axi_araddr / sizeof(std::uint32_t);
      beats_left_ = design_.m_axi_arlen + 1;
      due_ = cycle_ + memory_latency_cycles;
    }
    if (design_.m_axi_awvalid != 0) write_word_ = design_.m_axi_awaddr / sizeof(std::uint32_t);
    if (design_.m_axi_wvalid != 0) {
      memory_[write_word_++] = design_.m_axi_wdata;
      owes_response_ = design_.m_axi_wlast != 0;
      due_ = cycle_ + memory_latency_cycles;
    }
    const bool is_due = cycle_ >= due_;
    design_.m_axi_bvalid = is_due && std::exchange(owes_response_, false) ? 1 : 0;
    design_.m_axi_rvalid = is_due && beats_left_ != 0 ? 1 : 0;
    if (design_.m_axi_rvalid != 0) {
      design_.m_axi_rdata = memory_[read_word_++];
      design_.m_axi_rlast = --beats_left_ == 0 ? 1 : 0;
    }
    clock();
    ++cycle_;
  }

  Vscaler design_;
  std::vector<std::uint32_t> memory_ = std::vector<std::uint32_t>(std::size_t{2} * scaler_words);
  std::uint64_t cycle_ = 0;
  std::uint64_t due_ = 0;
  std::size_t read_word_ = 0;
  std::size_t write_word_ = 0;
  std::uint32_t beats_left_ = 0;
  bool owes_response_ = false;
};

}  // namespace

double bare_scaler_seconds() {
  BareScaler scaler;
  return race({[&] { scaler.run(); }})[0];
}

}  // namespace presil::bench
