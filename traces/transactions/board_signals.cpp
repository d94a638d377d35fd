#include "traces/transactions/board_signals.h"

#include <cstring>
#include <utility>

#include "traces/waves/writer.h"

#include "models/fpga/engines.h"

namespace presil {
namespace {

using Lane = event::Span::Lane;

constexpr std::uint32_t text = 0;
constexpr event::Number none = 0;

}  // namespace

BoardSignals::BoardSignals(std::filesystem::path path, std::vector<std::string> scopes,
                           NumberRange operations)
    : path_(std::move(path)), operations_(operations), changes_(std::move(scopes)) {
  waves::require_waves_name(path_);
}

void BoardSignals::take(const event::Event& event) {
  std::visit([this](const auto& it) { this->on(it); }, event);
}

std::string BoardSignals::note() const {
  if (changes_.is_full()) {
    return fmt::format("presil: {} has only the first {} changes; narrow it with --waves-ops\n",
                       path_.string(), ChangeList::max_changes);
  }
  if (!changes_.empty()) return where_to_look_;
  return fmt::format(
      "presil: {} is empty: the device did nothing in the chosen scopes and "
      "operations\n",
      path_.string());
}

void BoardSignals::enter(Number operation, Number time) {
  operation_ = operation;
  operations_.holds(operation) ? changes_.resume(time) : changes_.pause();
}

void BoardSignals::set(std::string_view path, std::uint32_t bits, Number time,
                       ChangeList::Value value) {
  changes_.set(prefix_.empty() ? path : std::string_view(prefix_ + std::string(path)), bits, time,
               value);
}

void BoardSignals::group_cores() {
  constexpr std::size_t max_open = 5;
  for (const auto& [core, scope] : std::exchange(core_scopes_, {})) {
    groups_.push_back({prefix_ + scope, {prefix_ + scope}, true, groups_.size() > max_open});
  }
}

void BoardSignals::on(const event::Board& board) {
  group_cores();
  prefix_ = ++processes_ == 1 ? "" : fmt::format("process{}.", processes_);
  period_ = board.period;
  operation_ = 1;
  interrupt_ = 0;
  registers_.clear();
  row_ends_.clear();
  sites_.clear();
  devices_.clear();
  const auto group = [&](const std::string& scope, bool decimal) {
    groups_.push_back({prefix_ + scope, {prefix_ + scope}, decimal, processes_ > 1});
  };
  if (board.family == "mlu") return group("device", true);
  if (board.family == "soc") return group("presil", true);
  for (const fpga::EngineInfo& engine : fpga::engines) group(std::string(engine.name), true);
  for (const char* scope : {"bus", "cpu", "registers"}) group(scope, false);
}

void BoardSignals::on(const event::End& /*end*/) {
  group_cores();
  changes_.require_matches();
  where_to_look_ = changes_.write(path_, groups_);
}

template <typename Access>
void BoardSignals::access(std::string_view verb, const Access& it) {
  enter(operation_, it.time);
  set("cpu.access", text, it.time, text_.assign(verb).append(" ").append(it.name));
  set("cpu.access", text, it.time + period_, "");
  set("cpu.offset", 12, it.time, it.offset);
  set("cpu.data", 64, it.time, it.value);
}

void BoardSignals::set_interrupt(Number time, Number value) {
  interrupt_ = value;
  set("cpu.irq", 1, time, Number{value != 0});
  set("registers.INTERRUPT", 64, time, value);
}

void BoardSignals::on(const event::Write& write) {
  access("write", write);
  if (write.effect == event::Write::Effect::ignored) return;
  const std::string& path = text_.assign("registers.").append(write.name);
  const Number shift = write.offset % 8 * 8;
  const Number low_bytes = ~Number{0} >> (64 - 8 * write.bytes);
  Number& held = registers_[path];
  held = (held & ~(low_bytes << shift)) | (write.value << shift);
  set(path, 64, write.time, held);
}

void BoardSignals::on(const event::Read& read) {
  access("read", read);
  if (read.name == "INTERRUPT") set_interrupt(read.time, interrupt_ & ~read.value);
}

void BoardSignals::on(const event::Start& start) {
  enter(start.number, start.time);
  running_ = start.engine;
  set(running_ + ".busy", 1, start.time, Number{1});
  set(running_ + ".operation", 64, start.time, start.number);
  set(running_ + ".function", text, start.time, start.function);
  set("bus.owner", text, start.time, start.engine);
  set("bus.read_address", 32, start.time, start.x.layout.address);
  set("bus.second_read_address", 32, start.time, start.y.layout.address);
  set("bus.read_bytes", 34, start.time,
      start.x.layout.data_bytes() + start.y.layout.data_bytes() + std::exchange(table_bytes_, 0));
  set("bus.write_address", 32, start.time, start.output.layout.address);
  set("bus.write_bytes", 34, start.time, start.output.layout.data_bytes());
}

void BoardSignals::on(const event::Finish& finish) {
  set(running_ + ".busy", 1, finish.time, none);
  set(running_ + ".function", text, finish.time, "");
  set(running_ + ".cycles", 64, finish.time, finish.cycles);
  set("bus.owner", text, finish.time, "");
  set("bus.read_bytes", 34, finish.time, none);
  set("bus.write_bytes", 34, finish.time, none);
  set("bus.error", 1, finish.time, Number{finish.bus_error});
  set("registers.SCALE_PARAMETER", 64, finish.time, finish.scale);
  set_interrupt(finish.time, interrupt_ | finish.interrupt);
  ++operation_;
}

// Work from several queues may overlap.
std::string BoardSignals::free_row(const std::string& path, Number start, Number end) {
  for (int row = 1;; ++row) {
    std::string name = row == 1 ? path : fmt::format("{}_{}", path, row);
    if (Number& free = row_ends_[name]; free <= start) {
      free = end;
      return name;
    }
  }
}

void BoardSignals::on(const event::Launch& launch) {
  enter(launch.number, launch.time);
  running_ = launch.kernel;
  launched_ = launch.time;
  set("device.operation", 64, launch.time, launch.number);
}

void BoardSignals::on(const event::Return& done) {
  const std::string row = free_row("device.kernel", launched_, done.time);
  set(row, text, launched_, running_);
  set(row, text, done.time, "");
}

void BoardSignals::on(const event::Copy& copy) {
  enter(copy.number, copy.time);
  const std::string row = free_row("device.copy", copy.time, copy.time + copy.duration);
  set("device.operation", 64, copy.time, copy.number);
  set(row, text, copy.time, fmt::format("{}, {} bytes", name_of(copy.path), copy.bytes));
  set(row, text, copy.time + copy.duration, "");
}

void BoardSignals::on(const event::Span& span) {
  if (!operations_.holds(operation_) || changes_.is_full()) return;
  std::string& scope = core_scopes_[span.core];
  if (scope.empty()) {
    const Number width = event::Span::cluster_width;
    scope = fmt::format("cluster{}.{}", span.core / width,
                        event::is_memory_core(span.core)
                            ? "memory_core"
                            : fmt::format("core{}", span.core % width - 1));
    for (const Lane lane : {Lane::task, Lane::scalar, Lane::io, Lane::move, Lane::compute}) {
      set(fmt::format("{}.{}", scope, name_of(lane)), text, launched_, "");
    }
  }
  const bool stalls = span.lane == Lane::wait || span.lane == Lane::barrier;
  const std::string path = fmt::format("{}.{}", scope, name_of(stalls ? Lane::scalar : span.lane));
  if (span.lane == Lane::task) {
    set(path, text, span.time, fmt::format("task {}", span.amount));
  } else {
    const event::Place& place = sites_.at(span.site);
    set(path, text, span.time, place.doing(span.lane) + " " + place.where(false));
  }
  set(path, text, span.time + span.duration, "");
}

void BoardSignals::on(const event::Device& device) {
  std::string& scope = devices_.emplace_back(device.name);
  std::ranges::replace(scope, '.', '_');
  groups_.push_back({prefix_ + scope, {prefix_ + scope}});
  enter(operation_, 0);
  set(scope + ".irq", 1, 0, none);
}

void BoardSignals::on(const event::Begin& begin) {
  enter(begin.number, begin.time);
  set("presil.operation", 64, begin.time, begin.number);
}

// Of a wider access it shows the low 64 bits.
void BoardSignals::on(const event::Access& it) {
  const std::string& scope = devices_.at(it.device);
  Number value = 0;
  std::memcpy(&value, it.bytes.data(), std::min(it.bytes.size(), sizeof value));
  set(scope + ".access", text, it.time, it.writes ? "write" : "read");
  set(scope + ".access", text, it.time + period_, "");
  set(scope + ".offset", 32, it.time, it.offset);
  set(scope + ".data", 64, it.time, value);
}

void BoardSignals::on(const event::DeviceData& data) {
  set(devices_.at(data.device) + ".written_up_to", 64, data.time, data.address + data.bytes.size());
}

void BoardSignals::on(const event::Line& line) {
  set(devices_.at(line.device) + ".irq", 1, line.time, Number{line.is_high});
}

void BoardSignals::on(const event::Traffic& traffic) {
  const std::string path = fmt::format("{}.{}", devices_.at(traffic.device), traffic.master);
  set(path, text, traffic.time,
      fmt::format("reads {} bytes, writes {}", traffic.bytes_read, traffic.bytes_written));
  set(path, text, traffic.time + traffic.duration, "");
}

}  // namespace presil
