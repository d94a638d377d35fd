#include "sim/rtl/adapter/harness.h"

#include <fmt/core.h>

#include "models/fpga/register_map.h"

namespace presil::rtl {
namespace {

// `pin` tells which kind it is.
std::string access_to(std::uint32_t offset, std::string_view pin) {
  const bool is_read = pin.starts_with("s_axi_r") || pin.starts_with("s_axi_ar");
  std::string_view name;
  for (const fpga::Register& entry : fpga::registers) {
    if (entry.offset == offset / 8 * 8) name = entry.name;
  }
  return fmt::format("a {} {} ({:#05x})", is_read ? "read of" : "write to", name, offset);
}

[[noreturn]] void no_answer(const char* pin, std::uint32_t offset) {
  throw FinalFinding(
      {.kind = Kind::hang,
       .rule = pin,
       .message = fmt::format("the register port stalled on {}: {} stayed low for {} cycles",
                              access_to(offset, pin), pin, Harness::timeout_cycles)});
}

// One request channel of the register port. Valid rises after a stall, and falls once it is taken.
class Offer {
 public:
  Offer(Small& valid, const Small& ready, Stalls& stalls)
      : valid_(valid), ready_(ready), stalls_(stalls) {}

  void before_clock() {
    if (!taken && valid_ == 0 && !stalls_.stalled()) valid_ = 1;
  }

  void after_clock() {
    if ((valid_ & ready_) == 0) return;
    valid_ = 0;
    taken = true;
  }

  bool taken = false;

 private:
  Small& valid_;
  const Small& ready_;
  Stalls& stalls_;
};

}  // namespace

Harness::Harness(const Plugin& plugin, const StallPlan& plan, std::uint64_t period_ps)
    : simulation(plugin, plan.seed, period_ps),
      plan_(plan),
      beat_bytes_(plugin.bus_bits / 8),
      monitor_(beat_bytes_),
      memory_(beat_bytes_, monitor_) {
  seed(0);
}

void Harness::seed(std::uint64_t operation) {
  operation_ = operation;
  memory_.seed(plan_, operation);
  aw_ = {plan_, operation, Channel::lite_aw};
  w_ = {plan_, operation, Channel::lite_w};
  b_ = {plan_, operation, Channel::lite_b};
  ar_ = {plan_, operation, Channel::lite_ar};
  r_ = {plan_, operation, Channel::lite_r};
}

void Harness::reset(int cycles) {
  pins_ = {};
  memory_.reset(pins_);
  simulation.reset(pins_, cycles);
  // Outputs are sampled before each edge, so this cycle shows what the last edge of reset did.
  simulation.clock_uncounted(pins_);
  monitor_.observe_reset(pins_);
}

void Harness::await_response(Small& ready, const Small& valid, const Small& response,
                             Stalls& stalls, const char* channel, std::uint32_t offset) {
  const std::uint64_t limit = cycle() + timeout_cycles;
  while ((ready & valid) == 0) {
    if (cycle() == limit) no_answer(channel, offset);
    ready = stalls.ready(valid != 0) ? 1 : 0;
    clock();
  }
  ready = 0;
  if (response != 0) {
    throw FinalFinding(
        {.kind = Kind::protocol,
         .rule = "response",
         .message = fmt::format("{} got the response {}, not OKAY", access_to(offset, channel),
                                std::array{"EXOKAY", "SLVERR", "DECERR"}[response - 1])});
  }
}

void Harness::write(const fpga::RegisterWrite& access) {
  pins_.s_axi_awaddr = access.offset;
  pins_.s_axi_wdata = access.value << access.offset % 8 * 8;
  pins_.s_axi_wstrb = ((1U << access.bytes) - 1) << access.offset % 8;
  Offer address(pins_.s_axi_awvalid, pins_.s_axi_awready, aw_);
  Offer data(pins_.s_axi_wvalid, pins_.s_axi_wready, w_);
  const std::uint64_t limit = cycle() + timeout_cycles;
  while (!address.taken || !data.taken) {
    if (cycle() == limit)
      no_answer(address.taken ? "s_axi_wready" : "s_axi_awready", access.offset);
    address.before_clock();
    data.before_clock();
    clock();
    address.after_clock();
    data.after_clock();
  }
  await_response(pins_.s_axi_bready, pins_.s_axi_bvalid, pins_.s_axi_bresp, b_, "s_axi_bvalid",
                 access.offset);
}

std::uint64_t Harness::read(std::uint32_t offset) {
  pins_.s_axi_araddr = offset;
  Offer address(pins_.s_axi_arvalid, pins_.s_axi_arready, ar_);
  const std::uint64_t limit = cycle() + timeout_cycles;
  while (!address.taken) {
    if (cycle() == limit) no_answer("s_axi_arready", offset);
    address.before_clock();
    clock();
    address.after_clock();
  }
  await_response(pins_.s_axi_rready, pins_.s_axi_rvalid, pins_.s_axi_rresp, r_, "s_axi_rvalid",
                 offset);
  return pins_.s_axi_rdata;
}

void Harness::begin(const fpga::Operand& output, fpga::DeviceMemory& memory,
                    std::uint32_t latency) {
  simulation.restart_count();
  latency_ = latency;
  memory_.connect(&memory, latency);
  memory_.log.begin(output);
  seed(operation_);
  pins_.m_axi_arready = pins_.m_axi_awready = pins_.m_axi_wready = 1;
  running_ = true;
  digesting_ = simulation.keeps_digests;
  simulation.digest.restart();
}

void Harness::add_to_digest() {
  const Pins& p = pins_;
  std::uint64_t handshakes = p.irq_o;
  const auto channel = [&](Small valid, Small ready) {
    handshakes = handshakes << 2 | valid << 1 | (valid & ready);
  };
  channel(p.s_axi_awvalid, p.s_axi_awready);
  channel(p.s_axi_wvalid, p.s_axi_wready);
  channel(p.s_axi_bvalid, p.s_axi_bready);
  channel(p.m_axi_arvalid, p.m_axi_arready);
  channel(p.m_axi_rvalid, p.m_axi_rready);
  channel(p.m_axi_awvalid, p.m_axi_awready);
  channel(p.m_axi_wvalid, p.m_axi_wready);
  channel(p.m_axi_bvalid, p.m_axi_bready);
  if (handshakes == 0) return;
  simulation.digest.add(cycle() << 18 | handshakes << 1 | (p.m_axi_wvalid & p.m_axi_wlast));
  // The monitor sees to it that a payload holds still until it is taken.
  const auto add_request = [&](const Request& r) {
    simulation.digest.add(std::uint64_t{r.address} << 32 | std::uint64_t{r.id} << 24 |
                          r.length << 16 | r.size << 8 | r.burst);
  };
  if ((p.m_axi_arvalid & p.m_axi_arready) != 0) add_request(read_request(p));
  if ((p.m_axi_awvalid & p.m_axi_awready) != 0) add_request(write_request(p));
  if ((p.m_axi_wvalid & p.m_axi_wready) != 0) {
    simulation.digest.add_strobed(p.m_axi_wdata.data(), p.m_axi_wstrb, beat_bytes_);
  }
}

void Harness::run_to_interrupt(const fpga::Operation& operation) {
  // Enough for a design that moves one byte a beat, and moves each twice.
  std::uint64_t beat_limit = timeout_cycles + 2 * operation.output.extent();
  for (const fpga::Operand& input : operation.inputs()) beat_limit += 2 * input.extent();
  const std::uint64_t quiet_limit = timeout_cycles + 3 * std::uint64_t{latency_};
  while (pins_.irq_o == 0) {
    clock();
    if (cycle() % 1024 != 0) continue;
    if (cycle() - memory_.last_transfer > quiet_limit) hung(operation);
    if (memory_.beats_read + memory_.beats_written > beat_limit || memory_.backlog() > beat_limit) {
      throw FinalFinding(
          {.kind = Kind::hang,
           .rule = "endless",
           .message =
               fmt::format("the design does not stop: it has read {} beats on channel R and "
                           "written {} on channel W, for an output of {} bytes",
                           memory_.beats_read, memory_.beats_written, operation.output.extent())});
    }
  }
}

void Harness::end() {
  running_ = digesting_ = false;
  const std::string unfinished = memory_.unfinished(pins_);
  if (!unfinished.empty()) {
    throw FinalFinding({.kind = Kind::protocol,
                        .rule = "early interrupt",
                        .message = "irq_o rose in the middle of a transaction, on " + unfinished});
  }
  memory_.connect(nullptr, latency_);
}

void Harness::hung(const fpga::Operation& operation) const {
  std::uint64_t to_read = 0;
  for (const fpga::Operand& input : operation.inputs()) to_read += input.row_bytes * input.rows;
  const std::uint64_t unwritten = memory_.log.audit().misses;
  std::string where = memory_.unfinished(pins_);
  if (where.empty() && unwritten == 0) {
    where = "the interrupt: all the output is written, but irq_o stays low";
  } else if (where.empty() && memory_.beats_read * beat_bytes_ < to_read) {
    where = fmt::format(
        "channels AR and AW: m_axi_arvalid and m_axi_awvalid stay low, with {} of {} bytes read "
        "and "
        "{} still to write",
        memory_.beats_read * beat_bytes_, to_read, unwritten);
  } else if (where.empty()) {
    where =
        fmt::format("channel AW: m_axi_awvalid stays low, with {} bytes still to write", unwritten);
  }
  throw FinalFinding(
      {.kind = Kind::hang,
       .rule = "stalled",
       .message = fmt::format("nothing has moved since cycle {}; the design is stalled on {}",
                              memory_.last_transfer, where)});
}

}  // namespace presil::rtl
