// The least that can run an operation on the design: it writes the registers at the pace of the
// board's CPU, and plays a memory that never stalls and checks nothing. `Ports` has a member for
// each pin.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "models/fpga/operation.h"
#include "models/fpga/params.h"

namespace presil::fpga::test {

class BareTestbench {
 public:
  BareTestbench(std::byte* memory, std::vector<RegisterWrite> writes, const Params& params)
      : memory_(memory),
        writes_(std::move(writes)),
        latency_(params.memory_latency_cycles),
        access_cycles_(params.register_ns * 1000 / params.period_ps()) {}

  void restart() {
    next_write_ = 0;
    next_access_ = cycle_ + access_cycles_;
    done = false;
  }

  // Sees the outputs of this cycle, which depend on no input, and sets its inputs.
  template <typename Ports>
  void step(Ports& p) {
    p.rst_ni = ++cycle_ > 2;
    if (!p.rst_ni) return;
    p.s_axi_awvalid = p.s_axi_wvalid = next_write_ < writes_.size() && cycle_ >= next_access_;
    if (p.s_axi_awvalid) {
      p.s_axi_awaddr = writes_[next_write_].offset;
      p.s_axi_wdata = writes_[next_write_].value;
      next_write_ += p.s_axi_awready;
      if (p.s_axi_awready) next_access_ += access_cycles_;
    }
    if (!p.irq_o && next_write_ == writes_.size()) next_access_ = cycle_ + access_cycles_;
    done = p.s_axi_arvalid = p.irq_o && cycle_ >= next_access_;

    if (p.m_axi_arvalid)
      reads_.push({p.m_axi_araddr, p.m_axi_arlen, p.m_axi_arid, cycle_ + latency_});
    p.m_axi_rvalid = reads_.due(cycle_);
    if (p.m_axi_rvalid) {
      Burst& burst = reads_.front();
      std::memcpy(&p.m_axi_rdata[0], next_beat(burst), beat_bytes);
      p.m_axi_rid = burst.id;
      if (burst.more-- == 0) reads_.pop();
    }
    if (p.m_axi_awvalid) stores_.push({p.m_axi_awaddr, p.m_axi_awlen, 0, 0});
    if (p.m_axi_wvalid) {
      std::byte* to = next_beat(stores_.front());
      const auto* from = reinterpret_cast<const std::byte*>(&p.m_axi_wdata[0]);
      if (p.m_axi_wstrb == 0xFFFF) {
        std::memcpy(to, from, beat_bytes);
      } else {
        for (unsigned i = 0; i < beat_bytes; ++i)
          to[i] = (p.m_axi_wstrb >> i & 1) ? from[i] : to[i];
      }
      if (p.m_axi_wlast) stores_.pop(), responses_.push({0, 0, 0, cycle_ + latency_});
    }
    p.m_axi_bvalid = responses_.due(cycle_);
    if (p.m_axi_bvalid) responses_.pop();
  }

  // One whole operation on a Verilated design.
  template <typename Design>
  void run(Design& design) {
    for (restart(); !done;) {
      step(design);
      design.clk_i = 0;
      design.eval();
      design.clk_i = 1;
      design.eval();
    }
  }

  template <typename Ports>
  static void tie_constants(Ports& p) {
    p.m_axi_arready = p.m_axi_awready = p.m_axi_wready = p.s_axi_bready = p.s_axi_rready = 1;
    p.s_axi_wstrb = 0xFF;
  }

  bool done = false;

 private:
  static constexpr unsigned beat_bytes = 16;

  struct Burst {
    std::uint32_t address, more, id;
    std::uint64_t due;
  };

  struct Queue {
    std::array<Burst, 256> bursts;
    std::uint8_t head = 0, tail = 0;

    void push(const Burst& burst) { bursts[tail++] = burst; }
    void pop() { ++head; }
    Burst& front() { return bursts[head]; }
    bool due(std::uint64_t cycle) { return head != tail && front().due <= cycle; }
  };

  std::byte* next_beat(Burst& burst) {
    burst.address += beat_bytes;
    return memory_ + (burst.address - beat_bytes - memory_base);
  }

  std::byte* memory_;
  std::vector<RegisterWrite> writes_;
  std::uint64_t latency_;
  std::uint64_t access_cycles_;
  std::uint64_t next_access_ = 0;
  std::size_t next_write_ = 0;
  std::uint64_t cycle_ = 0;
  Queue reads_, stores_, responses_;
};

}  // namespace presil::fpga::test
