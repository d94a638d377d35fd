#include "sim/board/soc/platform/platform.h"

#include "sim/board/soc/device/rtl_device.h"
#include "sim/board/soc/lockstep/lockstep_device.h"
#include "sim/board/soc/model/model_device.h"

namespace presil::soc_board {
namespace {

using Wide = unsigned __int128;

constexpr std::uint64_t ps_per_ns = 1000;
// A Zynq's interconnect would wait for ever, and the CPU with it.
constexpr std::uint64_t max_cycles_for_an_answer = 10'000'000;

}  // namespace

Platform::Platform(const Layout& layout, Reporter& reporter, Surroundings surroundings)
    : layout_(layout),
      reporter_(reporter),
      surroundings_(std::move(surroundings)),
      period_ps_(layout.board.period_ps()),
      lines_(layout.devices.size()) {
  if (reporter.settings().events)
    recorder_.emplace(reporter, layout, devices_, [this] { return cycle(); });
  for (const DeviceLayout& device : layout.devices) add_device(device);
}

void Platform::add_device(const DeviceLayout& layout) {
  const std::size_t index = devices_.size();
  const MemoryFor memory_for = [&](const std::string& master) -> rtl::Memory& {
    rtl::Memory& memory = surroundings_.memory_for(index, master);
    return recorder_ ? recorder_->watch(index, master, memory) : memory;
  };
  const Settings& settings = reporter_.settings();
  switch (layout.engine) {
    case EngineKind::model:
      devices_.push_back(make_model_device(layout, layout_.board, memory_for));
      break;
    case EngineKind::rtl:
      devices_.push_back(std::make_unique<RtlDevice>(layout, layout_.board, settings, memory_for));
      break;
    case EngineKind::lockstep:
      devices_.push_back(
          make_lockstep_device(layout, layout_.board, settings, surroundings_, memory_for));
      break;
  }
  for (std::size_t i = 0; i < layout.masters.size(); ++i) {
    const auto counter = [&](const char* field) -> Reporter::Counter& {
      return reporter_.counter("masters", layout.entry.name + "." + layout.masters[i], field);
    };
    rows_.push_back({devices_.back()->counts(i), counter("bytes_read"), counter("bytes_written"),
                     counter("busy_cycles"), counter("stall_cycles"), counter("bytes_per_second")});
  }
}

void Platform::reset() {
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    devices_[i]->reset();
    wake(i);
  }
}

void Platform::finish() {
  if (recorder_) recorder_->finish();
  for (const auto& device : devices_) {
    running_ = device.get();
    device->finish();
  }
  running_ = nullptr;
}

std::uint64_t Platform::cycles_in(std::uint64_t ns) const {
  return static_cast<std::uint64_t>((Wide{ns} * ps_per_ns + period_ps_ - 1) / period_ps_);
}

std::uint64_t Platform::ns_of(std::uint64_t cycles) const {
  return static_cast<std::uint64_t>(Wide{cycles} * period_ps_ / ps_per_ns);
}

std::uint64_t Platform::run_device(std::size_t index, std::uint64_t cycles) {
  running_ = devices_[index].get();
  const std::uint64_t taken = devices_[index]->run(cycles);
  running_ = nullptr;
  return taken;
}

// The devices share memory, so one may run on only while each other is sure to do nothing.
void Platform::advance(std::uint64_t max_cycles) {
  std::size_t leader = awake_[0];
  if (awake_.size() > 1) {
    const auto quiet_cycles = [&](std::size_t index) { return devices_[index]->quiet_cycles(); };
    leader = *std::ranges::min_element(awake_, {}, quiet_cycles);
    for (const std::size_t index : awake_) {
      if (index != leader) max_cycles = std::min(max_cycles - 1, quiet_cycles(index)) + 1;
    }
  }
  const std::uint64_t taken = run_device(leader, max_cycles);
  for (const std::size_t index : awake_) {
    if (index != leader) run_device(index, taken);
  }
  cycle_ += taken;
  note_changes();
}

void Platform::note_changes() {
  std::erase_if(awake_, [&](std::size_t index) {
    const Device& device = *devices_[index];
    if (const bool is_high = device.is_line_high(); is_high != lines_[index]) {
      lines_[index] = is_high;
      interrupts_ += is_high ? 1 : 0;
      if (is_high) check_writes_have_arrived(index);
      if (recorder_) recorder_->on_line(index, is_high);
      surroundings_.on_line(index, is_high);
    }
    if (!device.is_settled()) return false;
    if (recorder_) recorder_->on_settled(index);
    return true;
  });
}

// Only a warning, since the write may belong to a later command than the interrupt does.
void Platform::check_writes_have_arrived(std::size_t device) {
  if (!reporter_.settings().check) return;
  const DeviceLayout& layout = layout_.devices[device];
  for (std::size_t i = 0; i < layout.masters.size(); ++i) {
    if (!devices_[device]->lacks_only_responses(i)) continue;
    if (!warned_signals_.emplace(device, layout.masters[i]).second) continue;
    surroundings_.report(
        {.kind = Kind::protocol,
         .severity = Severity::warning,
         .rule = "early interrupt",
         .message = fmt::format(
             "{} interrupts in cycle {}, before the last write of {} has had its response",
             layout.entry.name, cycle_, layout.masters[i]),
         .fix = "wait for BVALID before the interrupt; until then the CPU of a board may read old "
                "data"});
  }
}

void Platform::pause() {
  for (const std::size_t index : awake_) devices_[index]->pause();
}

void Platform::wake(std::size_t device) {
  const auto place = std::ranges::lower_bound(awake_, device);
  if (place == awake_.end() || *place != device) awake_.insert(place, device);
}

void Platform::begin_operation(std::size_t device) {
  ++operation_;
  if (recorder_) recorder_->begin_operation(operation_, device);
  for (const auto& each : devices_) each->begin_operation(operation_, cycle_);
}

std::string Platform::describe(std::size_t device, const Access& access) const {
  const DeviceLayout& layout = layout_.devices[device];
  return fmt::format("this {} at {}", access.writes ? "write" : "read",
                     layout.name_of(offset_in(layout, access)));
}

void Platform::access(std::size_t index, const Access& access) {
  const SlavePort& slave = layout_.devices[index].slaves[access.port];
  if (!(access.writes ? slave.can_write : slave.can_read)) {
    throw FinalFinding(
        {.kind = Kind::bad_register,
         .message = describe(index, access) + " goes to a port that has no such channel"});
  }
  Device& device = *devices_[index];
  if (recorder_) recorder_->before_access(index, access);
  const rtl::CpuPort& port = device.begin_access(access, cycle_);
  wake(index);
  run(max_cycles_for_an_answer, [&] { return !port.is_busy() || device.is_settled(); });
  if (recorder_) recorder_->after_access(index, access);
  if (port.is_busy()) throw FinalFinding(no_answer(index, access, port));
  device.end_access(access);
  check_answer(index, access, port);
}

Finding Platform::no_answer(std::size_t device, const Access& access,
                            const rtl::CpuPort& port) const {
  const bool is_model = layout_.devices[device].engine == EngineKind::model;
  const std::string what =
      is_model ? "b_transport does not return" : port.awaited_signal() + " stays low";
  const std::string why = devices_[device]->is_settled()
                              ? "the design has stopped changing"
                              : fmt::format("{} cycles have passed", max_cycles_for_an_answer);
  std::string fix =
      "look at the design's clocks and resets in `presil init`'s list, and at the port in --waves" +
      layout_.devices[device].advice_on_addresses();
  if (is_model) fix = "look at what the model waits for there";
  if (!port.unusual_timing().empty()) {
    fix = "if the design works without --stalls, mend its handshakes; --waves shows the port";
  }
  return {.kind = Kind::hang,
          .message = fmt::format("{} never ends: {}, and {}{}", describe(device, access), what, why,
                                 remark_on_timing(port)),
          .fix = fix};
}

void Platform::check_answer(std::size_t device, const Access& access, const rtl::CpuPort& port) {
  if (!port.hasty_signal().empty() && reporter_.settings().check &&
      warned_signals_.emplace(device, port.hasty_signal()).second) {
    surroundings_.report(
        {.kind = Kind::protocol,
         .severity = Severity::warning,
         .rule = std::string(port.hasty_signal()),
         .message =
             fmt::format("{} is answered too soon: {} rises in the cycle that takes the request",
                         describe(device, access), port.hasty_signal()),
         .fix = "AXI asks for the response a cycle later, and some interconnects lose an earlier "
                "one"});
  }
  if (port.error().empty()) return;
  surroundings_.report(
      {.kind = Kind::bad_register,
       .rule = "response",
       .message = fmt::format("{} is answered with {}, which is a bus fault on a board",
                              describe(device, access), port.error()),
       .fix = "check the offset, and whether the register may be accessed in this state"});
}

std::uint64_t Platform::work() const {
  std::uint64_t sum = interrupts_;
  for (const MasterRow& row : rows_) sum += row.counts.bytes_read + row.counts.bytes_written;
  return sum;
}

void Platform::publish_counts() {
  constexpr std::uint64_t ps_per_second = 1'000'000'000'000;
  for (MasterRow& row : rows_) {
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
