#include "sim/board/soc/soc.h"

namespace presil::soc_board {
namespace {

using Wide = unsigned __int128;

constexpr std::uint64_t ps_per_ns = 1000;
constexpr std::uint64_t cycles_for_a_spin = 10'000;

Layout layout_of(const Settings& settings) {
  return lay_out(read_description(settings.board), settings.soc.designs);
}

}  // namespace

Soc::Soc(fpga::Caller& caller)
    : caller_(caller),
      layout_(layout_of(caller.reporter().settings())),
      period_ps_(layout_.board.period_ps()),
      memory_(caller, layout_.board, [this] { return fmt::format("cycle {}", cycle_); }),
      log_(caller, memory_.table(), [this] { return now_ns(); }),
      memory_watch_(memory_, layout_.board.buffers.size()) {
  for (const DeviceLayout& device : layout_.devices) add_device(device);
  for (Device& device : devices_) device.reset();
}

void Soc::add_device(const DeviceLayout& layout) {
  Reporter& reporter = caller_.reporter();
  const Operation& operation = operations_.emplace_back();
  const auto name_of = [&](const rtl::Bus& master) {
    return layout.entry.name + "." + master.name;
  };
  const Device& device = devices_.emplace_back(
      layout, layout_.board, reporter.settings(), [&](const rtl::Bus& master) -> rtl::Memory& {
        return memory_.add_master(name_of(master), operation);
      });
  for (std::size_t i = 0; i < device.masters().size(); ++i) {
    const std::string name = name_of(layout.wiring.masters[i]);
    const auto counter = [&](const char* field) -> Reporter::Counter& {
      return reporter.counter("masters", name, field);
    };
    rows_.push_back({device.masters()[i].counts, counter("bytes_read"), counter("bytes_written"),
                     counter("busy_cycles"), counter("stall_cycles"), counter("bytes_per_second")});
  }
}

std::uint64_t Soc::cycles_in(std::uint64_t ns) const {
  return static_cast<std::uint64_t>((Wide{ns} * ps_per_ns + period_ps_ - 1) / period_ps_);
}

std::uint64_t Soc::ns_of(std::uint64_t cycles) const {
  return static_cast<std::uint64_t>(Wide{cycles} * period_ps_ / ps_per_ns);
}

bool Soc::is_settled() const { return std::ranges::all_of(devices_, &Device::is_settled); }

void Soc::pass_cycles(std::uint64_t cycles) {
  const std::uint64_t end = cycle_ + cycles;
  run(cycles, [] { return false; });
  cycle_ = end;
}

void Soc::on_register_write(std::size_t device) {
  ++register_writes_;
  if (std::exchange(has_waited_, false)) {
    ++operation_count_;
    for (Device& each : devices_) {
      each.checkpoint();
      each.begin_operation(operation_count_, cycle_);
    }
  }
  operations_[device] = {operation_count_, caller_.origin()};
  if (!devices_[device].masters().empty()) memory_watch_.start();
}

std::uint64_t Soc::activity() const {
  std::uint64_t sum = register_writes_;
  for (const Row& row : rows_) sum += row.counts.bytes_read + row.counts.bytes_written;
  return sum;
}

bool Soc::may_be_awaited_unseen() const {
  return !rows_.empty() && !memory_watch_.is_on() && !is_settled();
}

void Soc::on_coherent_access(Buffer& buffer, Range range, bool writes) {
  if (!memory_watch_.is_spin(buffer, range, caller_.request().pc, writes)) return;
  on_wait();
  const std::uint64_t earlier_writes = memory_.writes_so_far();
  run(cycles_for_a_spin, [&] { return memory_.writes_so_far() != earlier_writes; });
  if (is_settled()) memory_watch_.stop();
}

void Soc::publish_counts() {
  constexpr std::uint64_t ps_per_second = 1'000'000'000'000;
  for (Row& row : rows_) {
    const rtl::MasterCounts& counts = row.counts;
    if (row.busy_cycles == counts.busy_cycles) continue;
    row.bytes_read = counts.bytes_read;
    row.bytes_written = counts.bytes_written;
    row.busy_cycles = counts.busy_cycles;
    row.stall_cycles = counts.stall_cycles;
    const Wide bytes = counts.bytes_read + counts.bytes_written;
    if (counts.busy_cycles == 0) continue;
    row.bandwidth =
        static_cast<std::uint64_t>(bytes * ps_per_second / (Wide{counts.busy_cycles} * period_ps_));
  }
}

}  // namespace presil::soc_board
