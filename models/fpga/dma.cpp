#include "models/fpga/dma.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "models/soc/payload.h"

namespace presil::fpga {
namespace {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

constexpr std::uint64_t buffer_alignment = 64;

// What the grant offers for that command, from `address` on.
std::span<std::byte> granted_bytes(const tlm::tlm_dmi& grant, tlm::tlm_command command,
                                   std::uint64_t address) {
  const bool allowed =
      command == tlm::TLM_READ_COMMAND ? grant.is_read_allowed() : grant.is_write_allowed();
  const std::uint64_t last = std::min<std::uint64_t>(grant.get_end_address(), bus_limit - 1);
  if (!allowed || address < grant.get_start_address() || address > last) return {};
  auto* const first = reinterpret_cast<std::byte*>(grant.get_dmi_ptr());
  return {first + (address - grant.get_start_address()), last - address + 1};
}

sc_time latency_of(const tlm::tlm_dmi& grant, tlm::tlm_command command) {
  return command == tlm::TLM_READ_COMMAND ? grant.get_read_latency() : grant.get_write_latency();
}

}  // namespace

Dma::Dma(const sc_core::sc_module_name& name, const AcceleratorSetup& setup, Clock& clock)
    : sc_module(name), setup_(setup), clock_(clock) {
  socket.register_invalidate_direct_mem_ptr(this, &Dma::invalidate_direct_mem_ptr);
}

std::span<std::byte> Dma::request_dmi(tlm::tlm_command command, std::uint64_t address) {
  soc::prepare(payload_, command, address, nullptr, 0);
  grant_.init();
  grant_is_valid_ = socket->get_direct_mem_ptr(payload_, grant_);
  if (!grant_is_valid_) return {};
  return granted_bytes(grant_, command, address);
}

void Dma::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
  was_invalidated_ = true;
  if (first <= grant_.get_end_address() && grant_.get_start_address() <= last) {
    grant_is_valid_ = false;
  }
}

std::span<std::byte> Dma::resolve(std::uint64_t address) {
  if (setup_.dmi_only) return request_dmi(tlm::TLM_READ_COMMAND, address);
  // Operands that start at the same address share the longest view.
  std::span<std::byte> longest;
  for (const View& view : views_) {
    if (view.address == address && view.bytes.size() > longest.size()) longest = view.bytes;
  }
  return longest;
}

std::uint32_t Dma::latency_cycles() {
  if (setup_.dmi_only) {
    request_dmi(tlm::TLM_WRITE_COMMAND, output_address_);
    latency_ = grant_.get_write_latency();
  }
  return std::clamp<std::uint64_t>(clock_.cycles_in(latency_), 1,
                                   std::numeric_limits<std::uint32_t>::max());
}

bool Dma::map_operand(tlm::tlm_command command, const Operand& operand) {
  if (operand.extent() == 0) return true;
  const std::span<std::byte> bytes = request_dmi(command, operand.address);
  // The arithmetic loads whole vectors of the output, to keep its padding.
  if (bytes.size() < operand.extent() || !grant_.is_read_allowed()) return false;
  views_.push_back({operand.address, bytes.first(operand.extent())});
  latency_ = std::max(latency_, latency_of(grant_, command));
  return true;
}

bool Dma::map_operands(const Operation& operation) {
  output_address_ = operation.output.address;
  if (setup_.dmi_only) return true;
  views_.clear();
  latency_ = sc_core::SC_ZERO_TIME;
  was_invalidated_ = false;
  if (!map_operand(tlm::TLM_WRITE_COMMAND, operation.output)) return false;
  for (const Operand& input : operation.inputs()) {
    if (!map_operand(tlm::TLM_READ_COMMAND, input)) return false;
  }
  // A target may take back one grant to give the next.
  return !was_invalidated_;
}

// With calloc, a wild length costs the host no more than the pages that are read before an error.
bool Dma::allocate_buffers(const Operation& operation) {
  std::uint64_t bytes = round_up(operation.output.extent(), buffer_alignment);
  for (const Operand& input : operation.inputs()) {
    bytes += round_up(input.extent(), buffer_alignment);
  }
  if (bytes > buffers_bytes_) {
    buffers_.reset(static_cast<std::byte*>(std::calloc(bytes, 1)));
    buffers_bytes_ = buffers_ != nullptr ? bytes : 0;
  }
  if (bytes > buffers_bytes_) {
    setup_.listener->on_finding(
        {.kind = Kind::out_of_bounds,
         .rule = "wild length",
         .message = fmt::format("{} needs {} bytes of buffers, which the host does not have",
                                description_of(operation), bytes),
         .fix = "check the length and the shape"},
        operation.number);
    return false;
  }
  std::byte* next = buffers_.get();
  const auto place = [&](const Operand& operand) {
    views_.push_back({operand.address, {next, operand.extent()}});
    next += round_up(operand.extent(), buffer_alignment);
  };
  place(operation.output);
  std::ranges::for_each(operation.inputs(), place);
  return true;
}

bool Dma::read_inputs(const Operation& operation) {
  views_.clear();
  latency_ = sc_core::SC_ZERO_TIME;
  PerOperand<Stream> streams;
  for (const Operand& input : operation.inputs()) {
    // As in the RTL, an input is read with its padding.
    streams.push_back({tlm::TLM_READ_COMMAND, &input, {.extent = input.strided().extent}});
  }
  const bool ok =
      allocate_buffers(operation) && transfer(operation, {streams.data(), streams.size()});
  wait_for_bursts();
  return ok;
}

bool Dma::write_output(const Operation& operation) {
  Stream stream{tlm::TLM_WRITE_COMMAND, &operation.output, operation.output.strided()};
  const bool ok = transfer(operation, {&stream, 1});
  wait_for_bursts();
  return ok;
}

void Dma::wait_for_bursts() {
  if (bursts_end_ > sc_time_stamp()) wait(bursts_end_ - sc_time_stamp());
}

// The bursts are in flight together, so their annotated delays overlap. An operand's shortest is
// its memory's latency, and a memory that queues them shows its bandwidth in when the last one
// ends.
bool Dma::transfer(const Operation& operation, std::span<Stream> streams) {
  // Each first burst goes ahead of the queue.
  for (Stream& stream : streams) {
    if (stream.left.empty()) continue;
    request_dmi(stream.command, stream.left.begin);
    if (!transfer_next(operation, stream)) return false;
  }
  for (Stream& stream : streams) {
    if (stream.bytes.extent.empty()) continue;
    while (!stream.left.empty()) {
      if (!transfer_next(operation, stream)) return false;
    }
    latency_ = std::max(latency_, stream.shortest_burst);
  }
  return true;
}

bool Dma::transfer_next(const Operation& operation, Stream& stream) {
  const DmaShape& shape = setup_.params.dma;
  const std::uint64_t burst_bytes = std::uint64_t{shape.burst_beats} * shape.bus_bits / 8;
  const Operand& operand = *stream.operand;
  const Range run = stream.bytes.first_run(stream.left);
  const Range part = run & Range{run.begin, round_up(run.begin + 1, burst_bytes)};
  std::byte* const buffer = map(operand) + (part.begin - operand.address);
  if (const auto latency = burst(stream.command, part.begin, {buffer, part.size()})) {
    stream.shortest_burst = std::min(stream.shortest_burst, *latency);
    stream.left.begin = part.end;
    return true;
  }
  views_.clear();
  const bool is_read = stream.command == tlm::TLM_READ_COMMAND;
  setup_.listener->on_finding(
      {.kind = Kind::bad_address,
       .rule = "bus error",
       .message = fmt::format("{} got {} when it {} its {} at {:#x}", description_of(operation),
                              payload_.get_response_string(), is_read ? "read" : "wrote",
                              operand.name, part.begin)},
      operation.number);
  return false;
}

std::optional<sc_time> Dma::burst(tlm::tlm_command command, std::uint64_t address,
                                  std::span<std::byte> bytes) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a wait changes the original
  const sc_time began = sc_time_stamp();
  sc_time delay;
  bool ok = true;
  const std::span<std::byte> direct = granted_bytes(grant_, command, address);
  if (grant_is_valid_ && direct.size() >= bytes.size()) {
    if (command == tlm::TLM_READ_COMMAND) {
      std::memcpy(bytes.data(), direct.data(), bytes.size());
    } else {
      std::memcpy(direct.data(), bytes.data(), bytes.size());
    }
    delay = latency_of(grant_, command);
  } else {
    soc::prepare(payload_, command, address, bytes.data(), bytes.size());
    socket->b_transport(payload_, delay);
    ok = payload_.is_response_ok();
    if (ok && payload_.is_dmi_allowed()) request_dmi(command, address);
  }
  const sc_time ended = sc_time_stamp() + delay;
  bursts_end_ = std::max(bursts_end_, ended);
  if (!ok) return std::nullopt;
  return ended - began;
}

}  // namespace presil::fpga
