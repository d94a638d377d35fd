#include "sim/rtl/axi/axi_memory.h"

#include <fmt/core.h>

#include "models/base/finding.h"

namespace presil::rtl {

void AxiMemory::connect(fpga::DeviceMemory* memory, std::uint32_t latency) {
  memory_ = memory;
  latency_ = latency;
  if (memory == nullptr) return;
  last_transfer = beats_read = beats_written = 0;
  gave_error = false;
  stalled = 0;
  bursts_read.clear();
}

void AxiMemory::seed(const StallPlan& plan, std::uint64_t operation) {
  stalling_ = plan.percent != 0;
  ar_ = {plan, operation, Channel::ar};
  r_ = {plan, operation, Channel::r};
  aw_ = {plan, operation, Channel::aw};
  w_ = {plan, operation, Channel::w};
  b_ = {plan, operation, Channel::b};
}

void AxiMemory::reset(Pins& pins) {
  reads_.clear();
  writes_.clear();
  responses_.clear();
  early_beats_.clear();
  memory_ = nullptr;
  pins.m_axi_arready = pins.m_axi_awready = pins.m_axi_wready = 1;
  pins.m_axi_rvalid = pins.m_axi_bvalid = 0;
}

AxiMemory::Burst AxiMemory::accept(const Request& request, const char* channel,
                                   std::uint64_t cycle) {
  if (memory_ == nullptr) {
    throw FinalFinding(
        {.kind = Kind::protocol,
         .rule = "idle",
         .message = fmt::format("{}valid asks for {:#x} while no operation is running", channel,
                                request.address)});
  }
  const std::span<std::byte> page = memory_->resolve(request.address & ~0xFFFU);
  gave_error |= page.empty();
  last_transfer = cycle;
  return {request, request.address, request.length + 1U, page.empty() ? nullptr : page.data(), 0};
}

void AxiMemory::take_read(const Pins& pins, std::uint64_t cycle) {
  reads_.push_back(accept(read_request(pins), "m_axi_ar", cycle));
  bursts_read.push_back({pins.m_axi_araddr, cycle});
  reads_.back().due = cycle + latency_ + r_.extra_latency(latency_);
}

void AxiMemory::take_write(const Pins& pins, std::uint64_t cycle) {
  writes_.push_back(accept(write_request(pins), "m_axi_aw", cycle));
  for (; !early_beats_.empty() && !writes_.empty(); early_beats_.pop_front()) {
    const EarlyBeat& beat = early_beats_.front();
    take_beat(beat.data, beat.strobe, beat.last, cycle);
  }
}

std::string AxiMemory::unfinished(const Pins& p) const {
  if (p.m_axi_rvalid > p.m_axi_rready) return "channel R: m_axi_rvalid waits for m_axi_rready";
  if (p.m_axi_bvalid > p.m_axi_bready) return "channel B: m_axi_bvalid waits for m_axi_bready";
  if (!writes_.empty()) {
    return fmt::format("channel W: the burst at {:#x} lacks {} of its beats",
                       writes_.front().request.address, writes_.front().beats_left);
  }
  if (!early_beats_.empty()) {
    return fmt::format("channel AW: {} beats of data have no address", early_beats_.size());
  }
  if (!responses_.empty()) {
    return fmt::format("channel B: the burst at {:#x} has not had its response",
                       responses_.front().request.address);
  }
  if (!reads_.empty()) {
    return fmt::format("channel R: the burst at {:#x} has not had all its data",
                       reads_.front().request.address);
  }
  return "";
}

}  // namespace presil::rtl
