// Memory on the design's AXI4 port. Without stalls it takes every request at once, and answers in
// order: a read's first beat, and a write's response, come `latency` cycles later. Where there is
// no memory it answers DECERR.
#pragma once

#include <boost/align/align_down.hpp>
#include <deque>
#include <string>

#include "models/fpga/device_memory.h"
#include "sim/rtl/axi/axi_monitor.h"
#include "sim/rtl/axi/stalls.h"
#include "sim/rtl/axi/write_log.h"

namespace presil::rtl {

class AxiMemory {
 public:
  AxiMemory(std::uint32_t beat_bytes, const AxiMonitor& monitor)
      : log(beat_bytes), beat_bytes_(beat_bytes), monitor_(monitor) {}

  // Without memory, as between operations, any request throws FinalFinding.
  void connect(fpga::DeviceMemory* memory, std::uint32_t latency);
  void seed(const StallPlan& plan, std::uint64_t operation);
  void reset(Pins& pins);

  // Takes what was transferred in `cycle`, and drives the inputs of the next.
  void step(Pins& p, std::uint64_t cycle) {
    if ((p.m_axi_arvalid & p.m_axi_arready) != 0) take_read(p, cycle);
    if ((p.m_axi_awvalid & p.m_axi_awready) != 0) take_write(p, cycle);
    if ((p.m_axi_wvalid & p.m_axi_wready) != 0) {
      if (writes_.empty()) {
        early_beats_.push_back({p.m_axi_wdata, p.m_axi_wstrb, p.m_axi_wlast != 0});
        last_transfer = cycle;
      } else {
        take_beat(p.m_axi_wdata, p.m_axi_wstrb, p.m_axi_wlast != 0, cycle);
      }
    }
    p.m_axi_rvalid <= p.m_axi_rready ? drive_read(p, cycle) : note_stall(Channel::r);
    p.m_axi_bvalid <= p.m_axi_bready ? drive_response(p, cycle) : note_stall(Channel::b);
    if (!stalling_) return;
    if (p.m_axi_arvalid > p.m_axi_arready) note_stall(Channel::ar);
    if (p.m_axi_awvalid > p.m_axi_awready) note_stall(Channel::aw);
    if (p.m_axi_wvalid > p.m_axi_wready) note_stall(Channel::w);
    p.m_axi_arready = ar_.ready(p.m_axi_arvalid > p.m_axi_arready) ? 1 : 0;
    p.m_axi_awready = aw_.ready(p.m_axi_awvalid > p.m_axi_awready) ? 1 : 0;
    p.m_axi_wready = w_.ready(p.m_axi_wvalid > p.m_axi_wready) ? 1 : 0;
  }

  // Which channel is part-way through a transaction, and how; empty if none is.
  [[nodiscard]] std::string unfinished(const Pins& pins) const;

  [[nodiscard]] std::size_t backlog() const {
    return reads_.size() + writes_.size() + early_beats_.size();
  }

  struct Read {
    std::uint64_t address;
    std::uint64_t cycle;
  };

  WriteLog log;
  std::vector<Read> bursts_read;
  std::uint64_t last_transfer = 0;  // the cycle
  std::uint64_t beats_read = 0;
  std::uint64_t beats_written = 0;
  bool gave_error = false;
  std::uint8_t stalled = 0;  // bit N: a transfer was held up on Channel N

 private:
  struct Burst {
    Request request;
    std::uint32_t address;  // of the next beat
    std::uint32_t beats_left;
    const std::byte* page;  // null where there is no memory
    std::uint64_t due;

    void advance() {
      --beats_left;
      const std::uint32_t beat_bytes = 1U << request.size;
      address = boost::alignment::align_down(address, beat_bytes) + beat_bytes;
    }
  };

  struct EarlyBeat {
    Data data;
    std::uint64_t strobe;
    bool last;
  };

  static constexpr Small decode_error = 3;

  void note_stall(Channel channel) { stalled |= 1U << static_cast<unsigned>(channel); }
  Burst accept(const Request& request, const char* channel, std::uint64_t cycle);
  void take_read(const Pins& pins, std::uint64_t cycle);
  void take_write(const Pins& pins, std::uint64_t cycle);

  void take_beat(const Data& data, std::uint64_t strobe, bool last, std::uint64_t cycle) {
    Burst& burst = writes_.front();
    monitor_.check_beat(burst.request, burst.address, burst.beats_left, strobe, last);
    log.write(boost::alignment::align_down(burst.address, beat_bytes_), data, strobe, cycle);
    burst.advance();
    ++beats_written;
    last_transfer = cycle;
    if (!last) return;
    burst.due = cycle + latency_ + b_.extra_latency(latency_);
    responses_.push_back(burst);
    writes_.pop_front();
  }

  void drive_read(Pins& p, std::uint64_t cycle) {
    p.m_axi_rvalid = 0;
    if (reads_.empty() || reads_.front().due > cycle + 1) return;
    if (r_.stalled()) return note_stall(Channel::r);
    Burst& burst = reads_.front();
    if (burst.page != nullptr) {
      const std::uint32_t offset =
          boost::alignment::align_down(burst.address % burst_boundary_bytes, beat_bytes_);
      copy_beat(&p.m_axi_rdata, burst.page + offset, beat_bytes_);
    }
    p.m_axi_rvalid = 1;
    p.m_axi_rid = burst.request.id;
    p.m_axi_rresp = burst.page != nullptr ? 0 : decode_error;
    p.m_axi_rlast = burst.beats_left == 1 ? 1 : 0;
    burst.advance();
    ++beats_read;
    last_transfer = cycle;
    if (burst.beats_left == 0) reads_.pop_front();
  }

  void drive_response(Pins& p, std::uint64_t cycle) {
    p.m_axi_bvalid = 0;
    if (responses_.empty() || responses_.front().due > cycle + 1) return;
    if (b_.stalled()) return note_stall(Channel::b);
    p.m_axi_bvalid = 1;
    p.m_axi_bid = responses_.front().request.id;
    p.m_axi_bresp = responses_.front().page != nullptr ? 0 : decode_error;
    last_transfer = cycle;
    responses_.pop_front();
  }

  std::uint32_t beat_bytes_;
  const AxiMonitor& monitor_;
  fpga::DeviceMemory* memory_ = nullptr;
  std::uint32_t latency_ = 1;
  std::deque<Burst> reads_, writes_, responses_;
  std::deque<EarlyBeat> early_beats_;  // data may come before its address
  bool stalling_ = false;
  Stalls ar_, r_, aw_, w_, b_;
};

}  // namespace presil::rtl
