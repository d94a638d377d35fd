#include "sim/rtl/axi/axi_monitor.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/align/align_down.hpp>

#include "models/base/finding.h"

namespace presil::rtl {
namespace {

constexpr std::uint8_t incrementing = 1;
constexpr std::uint8_t reserved_burst = 3;

[[noreturn]] void broken(std::string_view rule, std::string message) {
  throw FinalFinding(
      {.kind = Kind::protocol, .rule = std::string(rule), .message = std::move(message)});
}

struct Held {
  std::string_view name;
  std::uint64_t before, now;
};

// `channel` is the common start of its pins' names.
void check_channel(std::string_view channel, bool waited, bool valid,
                   std::initializer_list<Held> payload) {
  if (!waited) return;
  if (!valid) broken("valid fell", fmt::format("{0}valid fell before {0}ready rose", channel));
  for (const auto& [name, before, now] : payload) {
    if (before == now) continue;
    broken(
        "payload changed",
        fmt::format("{0}{1} changed while {0}valid was waiting for {0}ready, from {2:#x} to {3:#x}",
                    channel, name, before, now));
  }
}

void check_channel(std::string_view channel, bool waited, bool valid, const Request& a,
                   const Request& b) {
  check_channel(channel, waited, valid,
                {{"addr", a.address, b.address},
                 {"id", a.id, b.id},
                 {"len", a.length, b.length},
                 {"size", a.size, b.size},
                 {"burst", a.burst, b.burst}});
}

void check_request(std::string_view channel, const Request& request, std::uint32_t beat_bytes) {
  const std::uint32_t size = 1U << request.size;
  const std::uint32_t bytes = (request.length + 1U) * size;
  if (size > beat_bytes) {
    broken("size", fmt::format("{}size asks for {} bytes a beat on a bus of {} bytes", channel,
                               size, beat_bytes));
  }
  if (request.burst == reserved_burst) {
    broken("burst type", fmt::format("{}burst has the reserved value 3", channel));
  }
  if (request.burst != incrementing) {
    throw FinalFinding(
        {.kind = Kind::unsupported,
         .rule = "burst type",
         .message = fmt::format("{}burst is {}, and the memory takes INCR bursts only", channel,
                                request.burst == 0 ? "FIXED" : "WRAP")});
  }
  const std::uint32_t offset =
      boost::alignment::align_down(request.address % burst_boundary_bytes, size);
  if (offset + bytes > burst_boundary_bytes) {
    broken("4 KiB", fmt::format("the burst of {} bytes at {}addr {:#x} crosses a 4 KiB boundary",
                                bytes, channel, request.address));
  }
}

}  // namespace

void AxiMonitor::observe_reset(const Pins& p) {
  *this = AxiMonitor(beat_bytes_);
  for (const auto& [name, high] :
       {std::pair("m_axi_arvalid", p.m_axi_arvalid), std::pair("m_axi_awvalid", p.m_axi_awvalid),
        std::pair("m_axi_wvalid", p.m_axi_wvalid), std::pair("s_axi_bvalid", p.s_axi_bvalid),
        std::pair("s_axi_rvalid", p.s_axi_rvalid), std::pair("irq_o", p.irq_o)}) {
    if (high != 0) broken("reset", fmt::format("{} is high at the end of reset", name));
  }
}

void AxiMonitor::check_held(const Pins& p) const {
  const Pins& q = before_;
  check_channel("m_axi_ar", q.m_axi_arvalid > q.m_axi_arready, p.m_axi_arvalid != 0,
                read_request(q), read_request(p));
  check_channel("m_axi_aw", q.m_axi_awvalid > q.m_axi_awready, p.m_axi_awvalid != 0,
                write_request(q), write_request(p));
  // The first byte that differs, or else the last.
  const auto [was, is] =
      std::mismatch(q.m_axi_wdata.begin(), q.m_axi_wdata.end() - 1, p.m_axi_wdata.begin());
  const std::string data =
      *was == *is ? "" : fmt::format("data's byte {}", was - q.m_axi_wdata.begin());
  check_channel("m_axi_w", q.m_axi_wvalid > q.m_axi_wready, p.m_axi_wvalid != 0,
                {{data, *was, *is},
                 {"strb", q.m_axi_wstrb, p.m_axi_wstrb},
                 {"last", q.m_axi_wlast, p.m_axi_wlast}});
  check_channel("s_axi_b", q.s_axi_bvalid > q.s_axi_bready, p.s_axi_bvalid != 0,
                {{"resp", q.s_axi_bresp, p.s_axi_bresp}});
  check_channel("s_axi_r", q.s_axi_rvalid > q.s_axi_rready, p.s_axi_rvalid != 0,
                {{"data", q.s_axi_rdata, p.s_axi_rdata}, {"resp", q.s_axi_rresp, p.s_axi_rresp}});
}

void AxiMonitor::check_requests(const Pins& p) const {
  if (p.m_axi_arvalid != 0) check_request("m_axi_ar", read_request(p), beat_bytes_);
  if (p.m_axi_awvalid != 0) check_request("m_axi_aw", write_request(p), beat_bytes_);
}

void AxiMonitor::check_responses(const Pins& p) {
  if (p.s_axi_bvalid != 0 && (write_addresses_ == 0 || write_data_ == 0)) {
    broken("early response", "s_axi_bvalid is high before a write's address and data were taken");
  }
  if (p.s_axi_rvalid != 0 && reads_ == 0) {
    broken("early response", "s_axi_rvalid is high before a read's address was taken");
  }
  const int answered = p.s_axi_bvalid & p.s_axi_bready;
  write_addresses_ += (p.s_axi_awvalid & p.s_axi_awready) - answered;
  write_data_ += (p.s_axi_wvalid & p.s_axi_wready) - answered;
  reads_ += (p.s_axi_arvalid & p.s_axi_arready) - (p.s_axi_rvalid & p.s_axi_rready);
}

void AxiMonitor::check_odd_beat(const Request& burst, std::uint32_t address,
                                std::uint32_t beats_left, std::uint64_t strobe, bool last) const {
  if (last != (beats_left == 1)) {
    broken("last", fmt::format("m_axi_wlast is {} on beat {} of {} of the burst at {:#x}",
                               last ? "high" : "low", burst.length + 2 - beats_left,
                               burst.length + 1, burst.address));
  }
  const std::uint32_t first = address % beat_bytes_;
  const std::uint32_t final = first | ((1U << burst.size) - 1);
  const std::uint64_t lanes = ~std::uint64_t{0} >> (63 - final) >> first << first;
  if ((strobe & ~lanes) != 0) {
    broken("strobe", fmt::format("m_axi_wstrb is {:#x}, but the beat at {:#x} has only lanes {:#x}",
                                 strobe, address, lanes));
  }
}

}  // namespace presil::rtl
