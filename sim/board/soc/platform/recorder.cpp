#include "sim/board/soc/platform/recorder.h"

#include "traces/events/hash.h"

namespace presil::soc_board {
namespace {

constexpr std::size_t max_waiting_events = 64;

}  // namespace

Recorder::Recorder(Reporter& reporter, const Layout& layout, const Devices& devices,
                   std::function<std::uint64_t()> cycle)
    : reporter_(reporter),
      settings_(reporter.settings()),
      layout_(layout),
      devices_(devices),
      cycle_(std::move(cycle)),
      period_ps_(layout.board.period_ps()),
      reads_(layout.devices.size()) {
  reporter_.open_events();
  reporter_.send_board("soc", layout.board.name, settings_.board.text, period_ps_);
  reporter_.send(event::BoardPath{settings_.soc.recorded_path});
  for (const DeviceLayout& device : layout.devices) {
    reporter_.send(event::Device{device.entry.name, device.entry.size});
  }
}

std::uint64_t Recorder::time_of(std::uint64_t cycle) const { return cycle * period_ps_; }

rtl::Memory& Recorder::watch(std::size_t device, const std::string& master, rtl::Memory& memory) {
  return masters_.emplace_back(*this, device, master, memory);
}

void Recorder::Master::note_burst() {
  const std::uint64_t cycle = recorder_.cycle_();
  busy = Range{busy ? busy->begin : cycle, cycle + 1};
  if (recorder_.operation_) recorder_.operation_->end = cycle;
  recorder_.reads_[device].on_work();
}

const std::byte* Recorder::Master::for_reading(Range addresses) {
  note_burst();
  const std::byte* const found = memory_.for_reading(addresses);
  if (found != nullptr) recorder_.look_at_memory(addresses.begin, {found, addresses.size()});
  return found;
}

bool Recorder::Master::write(std::uint64_t address, std::span<const std::byte> bytes) {
  note_burst();
  if (!memory_.write(address, bytes)) return false;
  recorder_.written_.set(address, bytes);
  if (recorder_.settings_.spans) recorder_.add_device_data(device, address, bytes);
  return true;
}

void Recorder::add(Waiting waiting) {
  if (waiting_.size() >= max_waiting_events && !is_in_read_) flush();
  waiting_.push_back(std::move(waiting));
}

void Recorder::add_device_data(std::size_t device, std::uint64_t address,
                               std::span<const std::byte> bytes) {
  if (settings_.record) changes_.note(address, bytes);
  const auto latest = [&] {
    return waiting_.empty() ? nullptr : std::get_if<event::DeviceData>(&waiting_.back().event);
  };
  const bool goes_on = latest() != nullptr && latest()->device == device &&
                       latest()->address + waiting_.back().bytes.size() == address &&
                       waiting_.back().bytes.size() < event::Memory::max_bytes;
  if (!goes_on) add({event::DeviceData{.device = device, .address = address}});
  latest()->time = time_of(cycle_());
  waiting_.back().bytes += text_of_bytes(bytes);
}

void Recorder::look_at_memory(std::uint64_t address, std::span<const std::byte> bytes) {
  if (!settings_.record) return;
  changes_.find(address, bytes, [&](std::uint64_t at, std::span<const std::byte> changed) {
    add({event::CpuData{time_of(cycle_()), at}, std::string(text_of_bytes(changed))});
  });
}

void Recorder::flush() {
  for (Waiting& waiting : waiting_) {
    if (auto* data = std::get_if<event::DeviceData>(&waiting.event)) data->bytes = waiting.bytes;
    if (auto* data = std::get_if<event::CpuData>(&waiting.event)) data->bytes = waiting.bytes;
    reporter_.send(waiting.event);
  }
  waiting_.clear();
}

void Recorder::send_access(std::size_t device, const Access& access) {
  if (!settings_.spans) return;
  reporter_.send(event::Access{time_of(access_cycle_), device,
                               offset_in(layout_.devices[device], access), access.writes,
                               text_of_bytes(access.bytes)});
}

void Recorder::before_access(std::size_t device, const Access& access) {
  flush();
  access_cycle_ = cycle_();
  is_in_read_ = !access.writes;
  if (is_in_read_) return;
  reads_[device].on_write();
  send_access(device, access);
}

void Recorder::after_access(std::size_t device, const Access& access) {
  if (operation_) operation_->end = cycle_();
  if (!std::exchange(is_in_read_, false)) return;
  send_access(device, access);
  const DeviceLayout& layout = layout_.devices[device];
  const std::uint64_t offset = offset_in(layout, access);
  reads_[device].on_read(offset, layout.entry.uncompared.without(offset, access.bytes));
}

void Recorder::on_line(std::size_t device, bool is_high) {
  add({event::Line{time_of(cycle_()), device, is_high}});
  if (!is_high) return;
  reads_[device].on_work();
  if (operation_) operation_->end = cycle_();
}

void Recorder::on_settled(std::size_t device) { add({event::Settled{device}}); }

void Recorder::send_traffic() {
  std::vector<std::size_t> next_master(devices_.size());
  for (Master& master : masters_) {
    const rtl::MasterCounts now = devices_[master.device]->counts(next_master[master.device]++);
    const rtl::MasterCounts earlier = std::exchange(master.earlier, now);
    const std::optional<Range> busy = std::exchange(master.busy, std::nullopt);
    if (!busy) continue;
    reporter_.send(event::Traffic{time_of(busy->begin), time_of(busy->size()), master.device,
                                  master.name, now.bytes_read - earlier.bytes_read,
                                  now.bytes_written - earlier.bytes_written,
                                  now.stall_cycles - earlier.stall_cycles});
  }
}

// What came before the first operation counts as a part of it.
void Recorder::end_operation() {
  flush();
  if (!operation_) return;
  send_traffic();
  event::Done done{time_of(operation_->end), operation_->size(), written_.digest()};
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    done.data = hash_next(done.data, reads_[i].take());
    const std::uint64_t pins = devices_[i]->pin_digest();
    if (pins != 0) done.pins = hash_next(done.pins, pins);
  }
  reporter_.send(done);
  written_.clear();
  operation_.reset();
}

void Recorder::begin_operation(std::uint64_t number, std::size_t device) {
  end_operation();
  operation_ = Range{cycle_(), cycle_()};
  reporter_.send(event::Begin{time_of(cycle_()), number, device});
}

void Recorder::finish() { end_operation(); }

}  // namespace presil::soc_board
