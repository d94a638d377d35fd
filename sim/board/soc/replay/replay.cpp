#include "sim/board/soc/replay/replay.h"

#include <unistd.h>

#include "sim/board/soc/platform/platform.h"
#include "sim/board/soc/replay/recorded_reads.h"
#include "sim/board/soc/replay/replay_memory.h"
#include "util/os/files.h"
#include "util/os/units.h"

namespace presil::soc_board {
namespace {

using event::Number;

// How long a device that never settles may use no memory, before it is taken to have finished.
constexpr std::uint64_t usual_patience_cycles = 100'000'000;
// The same, once it has written all the bytes, or after a mismatch.
constexpr std::uint64_t short_patience_cycles = 100'000;
constexpr std::uint64_t cycles_between_looks = 1024;
constexpr std::uint64_t first_cycles_before_reading_again = 64;

class Replay {
 public:
  Replay(const std::string& path, Reporter& reporter)
      : path_(path),
        reporter_(reporter),
        layout_(lay_out(reporter.settings())),
        memory_(layout_.board, reporter),
        ahead_(path, layout_.board),
        reads_(layout_.board),
        devices_(layout_.devices.size()),
        platform_(layout_, reporter, surroundings()) {
    reads_.begin_phase(ahead_.next_phase());
    platform_.reset();
  }

  // Returns false once there is no more to replay.
  bool take(const event::Event& event) {
    begins_batch_ = marks_.begins_batch(event);
    std::visit([this](const auto& it) { this->on(it); }, event);
    batch_ += begins_batch_ ? 1 : 0;
    return !is_done_;
  }

  void finish() {
    for (const Finding& doubt : reads_.doubts()) reporter_.report(doubt);
    platform_.finish();
    platform_.publish_counts();
    reporter_.simulated_ns() += platform_.ns_of(platform_.cycle());
  }

  [[nodiscard]] std::uint64_t operations() const { return platform_.operation(); }

  [[nodiscard]] std::string_view verdict() const {
    if (reporter_.any_error()) return "it has errors";
    return reads_.doubts().empty() ? "each answer is as recorded" : "some reads are in doubt";
  }

  [[nodiscard]] std::string summary() const {
    return fmt::format(
        "presil: replayed {} on {}: {}; {}\n", counted(operations(), "operation"),
        presil::name_of(reporter_.settings().engine), verdict(),
        lag_ == 0 ? "it kept up with the recording"
                  : fmt::format("it took {} more than the recording", counted(lag_, "cycle")));
  }

 private:
  struct DeviceState {
    std::uint64_t recorded_interrupts = 0;
    std::uint64_t interrupts = 0;
  };

  Surroundings surroundings() {
    return {.memory_for = [this](std::size_t device, const std::string& master) -> rtl::Memory& {
              return memory_.add_master(name_of(device) + "." + master,
                                        std::bind_front(&Replay::on_write, this, device));
            },
            .bytes_at = [this](std::uint64_t address) { return memory_.at(address); },
            .origin = [] { return fpga::Origin(); },
            .report = [this](const Finding& finding) { reporter_.report(finding); },
            .on_line = std::bind_front(&Replay::on_line, this)};
  }

  [[nodiscard]] const std::string& name_of(std::size_t device) const {
    return layout_.devices[device].entry.name;
  }

  void report(const std::optional<Finding>& finding) {
    if (!finding) return;
    reporter_.report(*finding);
    patience_cycles_ = short_patience_cycles;
  }

  void mismatch(std::string rule, const std::string& message) {
    report(Finding{.kind = Kind::mismatch,
                   .rule = std::move(rule),
                   .message = fmt::format("operation {}: {}", platform_.operation(), message)});
  }

  // ---- What the devices do.

  void on_write(std::size_t device, std::uint64_t address, std::span<const std::byte> bytes) {
    WriteComparison& writes = ahead_.writes(device);
    if (!writes.observe(address, bytes, platform_.cycle())) {
      ahead_.read_until_settled(device);
      if (!writes.observe(address, bytes, platform_.cycle()))
        report(writes.observe_stray(address, bytes, platform_.cycle(), {platform_.operation()}));
    }
    if (is_catching_up_ && writes.is_met(batch_ + 1)) platform_.pause();
  }

  void on_line(std::size_t device, bool is_high) {
    if (!is_high) return;
    ++devices_[device].interrupts;
    ahead_.read_until_settled(device);
    report(ahead_.writes(device).observe_interrupt(platform_.cycle(), repair()));
  }

  // So that one wrong result does not spread.
  WriteComparison::Repair repair() {
    return [this](std::uint64_t address, std::byte value) {
      if (std::byte* place = memory_.at(address)) *place = value;
    };
  }

  // ---- Time.

  void pass_to(std::uint64_t cycle) {
    if (cycle <= platform_.cycle()) return;
    platform_.run(cycle - platform_.cycle(), [] { return false; });
    platform_.skip_to(cycle);
  }

  [[nodiscard]] bool has_caught_up(std::size_t device) {
    return devices_[device].interrupts >= devices_[device].recorded_interrupts &&
           ahead_.writes(device).is_met(batch_ + 1);
  }

  void catch_up(std::size_t device) {
    WriteComparison& writes = ahead_.writes(device);
    DeviceState& state = devices_[device];
    const auto is_over = [&] {
      return has_caught_up(device) || platform_.device(device).is_settled();
    };
    is_catching_up_ = true;
    for (std::uint64_t idle = 0; !is_over();) {
      const bool lacks_nothing =
          writes.is_answered(batch_ + 1) && state.interrupts >= state.recorded_interrupts;
      if (idle > (lacks_nothing ? short_patience_cycles : patience_cycles_)) break;
      const std::uint64_t earlier_work = platform_.work();
      platform_.run(cycles_between_looks, is_over);
      idle = platform_.work() == earlier_work ? idle + cycles_between_looks : 0;
    }
    is_catching_up_ = false;
    report(writes.judge(batch_ + 1, repair()));
    if (state.interrupts >= state.recorded_interrupts) return;
    mismatch("interrupt of " + name_of(device),
             name_of(device) + " does not raise its interrupt, as it does in the recording");
    state.interrupts = state.recorded_interrupts;
  }

  [[nodiscard]] std::uint64_t cycle_of(Number time) const { return (time / period_) + lag_; }

  // If the device is late, all that follows is as much later.
  void await_device(std::size_t device, Number time) {
    pass_to(cycle_of(time));
    if (has_caught_up(device)) return;
    catch_up(device);
    lag_ += platform_.cycle() - std::min(platform_.cycle(), cycle_of(latest_work_));
  }

  // Comes before each register write, and each change of memory.
  void await(Number time) {
    for (std::size_t device = 0; device < devices_.size(); ++device) await_device(device, time);
    pass_to(cycle_of(time));
  }

  // ---- The recording's events.

  void on(const event::Board& board) {
    if (period_ != 0) throw Error("{} holds more than one run, as from gdb; record one", path_);
    period_ = board.period;
  }

  void on(const event::Device& device) {
    const std::size_t index = recorded_windows_.size();
    if (index >= devices_.size() || name_of(index) != device.name) {
      throw Error("the recording has the device {}, which board {} does not have in that place",
                  device.name, layout_.board.name);
    }
    recorded_windows_.push_back(device.window_bytes);
  }

  void on(const event::Begin& begin) {
    await(begin.time);
    is_done_ = begin.number > reporter_.settings().replay.operations.numbers.last;
    if (!is_done_) platform_.begin_operation(begin.device);
  }

  void on(const event::CpuData& data) {
    await(data.time);
    for_each_page(data.address, bytes_of_text(data.bytes),
                  [&](std::uint64_t page, std::size_t offset, auto part) {
                    std::byte* const place = memory_.at(page + offset);
                    if (place == nullptr) {
                      throw Error("the recording has data at {:#x}, where board {} has no buffer",
                                  page + offset, layout_.board.name);
                    }
                    std::ranges::copy(part, place);
                  });
    if (Recorder* recorder = platform_.recorder())
      recorder->look_at_memory(data.address, bytes_of_text(data.bytes));
  }

  void on(const event::DeviceData& data) { latest_work_ = data.time; }

  void on(const event::Line& line) {
    if (!line.is_high) return;
    ++devices_[line.device].recorded_interrupts;
    latest_work_ = line.time;
  }

  void on(const event::Done& done) { end_time_ = done.time; }

  void on(const event::End& /*end*/) {
    await(end_time_);
    is_done_ = true;
  }

  void on(const event::Access& access) {
    if (!access.writes) return replay_read(access);
    await(access.time);
    latest_write_ = access.time;
    reads_.begin_phase(ahead_.next_phase());
    make(access);
  }

  void on(const auto& /*other*/) {}

  // ---- Accesses.

  // Returns what a read gave, without the bits that are not compared.
  std::string make(const event::Access& recorded) {
    const DeviceLayout& device = layout_.devices[recorded.device];
    const std::uint64_t window = recorded_windows_[recorded.device];
    Access access{recorded.offset / window, recorded.offset % window, recorded.writes};
    if (access.port >= device.slaves.size() || access.offset >= device.entry.size) {
      throw Error("the recording accesses offset {:#x} of {}, where it has no slave port",
                  recorded.offset, device.entry.name);
    }
    const std::span<const std::byte> given = bytes_of_text(recorded.bytes);
    std::vector<std::byte> bytes(given.begin(), given.end());
    for (std::span rest(bytes); !rest.empty(); rest = rest.subspan(access.bytes.size())) {
      access.offset += access.bytes.size();
      access.bytes =
          rest.first(Platform::beat_bytes(device.slaves[access.port], access.offset, rest.size()));
      platform_.access(recorded.device, access);
    }
    return device.entry.uncompared.without(recorded.offset, bytes);
  }

  void replay_read(const event::Access& read) {
    bool had_settled = false;
    std::uint64_t earlier_activity = 0;
    const RecordedReads::Actions actions{
        .read =
            [&](bool is_in_mid_work) {
              if (begins_batch_ || !is_in_mid_work) await_device(read.device, read.time);
              pass_to(cycle_of(read.time));
              had_settled = platform_.device(read.device).is_settled();
              earlier_activity = activity_of(read.device);
              return make(read);
            },
        .read_again = [&] { return had_settled ? std::nullopt : std::optional(make(read)); },
        .read_until =
            [&](const std::set<std::string>& wanted) {
              return had_settled ? std::nullopt : read_again_until(read, wanted);
            },
        .has_worked = [&] { return activity_of(read.device) != earlier_activity; }};
    report(reads_.check({read.device, read.offset, read.bytes.size()},
                        {platform_.operation(), cycle_of(read.time),
                         (read.time - std::min(read.time, latest_write_)) / period_},
                        actions));
  }

  [[nodiscard]] std::uint64_t activity_of(std::size_t device) const {
    std::uint64_t sum = devices_[device].interrupts;
    for (std::size_t i = 0; i < layout_.devices[device].masters.size(); ++i)
      sum += platform_.device(device).counts(i).busy_cycles;
    return sum;
  }

  // Ever more rarely, until the device has settled.
  std::optional<std::string> read_again_until(const event::Access& read,
                                              const std::set<std::string>& wanted) {
    const std::uint64_t start = platform_.cycle();
    std::uint64_t pause = first_cycles_before_reading_again;
    std::optional<std::string> found;
    for (bool is_last = false; !found && !is_last;) {
      const std::uint64_t earlier_work = platform_.work();
      pass_to(platform_.cycle() + pause);
      pause = platform_.work() == earlier_work ? 2 * pause : first_cycles_before_reading_again;
      is_last = platform_.device(read.device).is_settled() || pause > patience_cycles_;
      if (std::string answer = make(read); wanted.contains(answer)) found = std::move(answer);
    }
    lag_ += platform_.cycle() - start;
    return found;
  }

  const std::string& path_;
  Reporter& reporter_;
  Layout layout_;
  ReplayMemory memory_;
  Lookahead ahead_;
  RecordedReads reads_;
  std::vector<DeviceState> devices_;
  Platform platform_;

  std::vector<std::uint64_t> recorded_windows_;
  Number period_ = 0;
  Number latest_work_ = 0;   // the time of the recording's latest write to memory, or interrupt
  Number latest_write_ = 0;  // to a register
  Number end_time_ = 0;
  std::uint64_t lag_ = 0;  // cycles behind the recording
  std::uint64_t patience_cycles_ = usual_patience_cycles;
  std::uint64_t batch_ = 1;  // as WriteComparison numbers them
  BatchMarks marks_;
  bool begins_batch_ = false;  // the current event
  bool is_catching_up_ = false;
  bool is_done_ = false;
};

}  // namespace

void replay(const std::string& path, Reporter& reporter) {
  recording::Reader reader(path);
  Replay replay(path, reporter);
  try {
    while (replay.take(reader.next())) continue;
  } catch (const Error&) {
    if (replay.operations() != 0) write_all(STDERR_FILENO, replay.summary());
    throw;
  }
  replay.finish();
  const RangeOption& range = reporter.settings().replay.operations;
  if (replay.operations() == 0) throw Error("{} has no operation to replay", path);
  if (replay.operations() < range.numbers.first) {
    throw Error("--ops {} is beyond the end of {}: it has {}", range.text, path,
                counted(replay.operations(), "operation"));
  }
  write_all(STDERR_FILENO, replay.summary());
}

}  // namespace presil::soc_board
