#include "sim/board/soc/lockstep/lockstep_device.h"

#include <deque>

#include "sim/board/soc/compare/write_comparison.h"
#include "sim/board/soc/device/rtl_device.h"
#include "sim/board/soc/lockstep/read_comparison.h"
#include "sim/board/soc/model/model_device.h"
#include "util/os/units.h"

namespace presil::soc_board {
namespace {

// A model with a clock has events for ever. It is taken to have finished after this many of them
// with no write to memory, and then keeps its lead by running faster than the RTL.
constexpr std::uint64_t idle_events_after_command = 1000;
constexpr std::uint64_t idle_events_after_read = 4;
constexpr std::uint64_t idle_events_before_stray = 1'000'000;
constexpr std::uint64_t model_cycles_per_cycle = 2;
constexpr std::uint64_t max_events_for_a_command = 100'000'000;
// For a model that tells from the time whether it has finished.
constexpr std::uint64_t cycles_after_last_event = 10'000'000;
constexpr std::uint64_t long_time = std::uint64_t{1} << 40;
// RTL that never settles is taken to have finished with a batch once it is this far behind, and at
// the run's end once its masters have been idle for this long.
constexpr std::size_t max_open_batches = 1024;
constexpr std::uint64_t idle_cycles_at_end = 1'000'000;

class LockstepDevice final : public Device {
 public:
  LockstepDevice(const DeviceLayout& layout, const Description& board, const Settings& settings,
                 const Surroundings& surroundings, const MemoryFor& memory_for)
      : layout_(layout),
        surroundings_(surroundings),
        writes_(board, {"the RTL of " + layout.entry.name, "the model"}),
        reads_([&layout](std::uint64_t offset) { return layout.name_of(offset); },
               surroundings.report),
        rtl_(layout, board, settings,
             [&](const std::string& master) -> rtl::Memory& {
               return rtl_memories_.emplace_back(*this, memory_for(master));
             }),
        model_(make_model_device(
            layout, board, [&](const std::string&) -> rtl::Memory& { return model_memory_; })) {}

  void reset() override {
    model_->reset();
    finish_model(idle_events_after_command);
    rtl_.reset();
  }

  std::uint64_t run(std::uint64_t cycles) override {
    const bool was_high = rtl_.is_line_high();
    const std::uint64_t earlier_work = busy_cycles();
    const std::uint64_t taken = rtl_.run(cycles);
    const std::uint64_t end = model_->cycle() + (model_cycles_per_cycle * taken);
    while (model_->cycle() < end) run_model(end - model_->cycle());
    const bool has_risen = rtl_.is_line_high() && !was_high;
    if (has_risen || busy_cycles() != earlier_work || rtl_.adapter().has_worked_alone())
      reads_.on_work();
    if (has_risen) report(writes_.observe_interrupt(cycle()));
    if (rtl_.is_settled()) on_settled();
    return taken;
  }

  const rtl::CpuPort& begin_access(const Access& access, std::uint64_t cycle) override {
    had_settled_ = rtl_.is_settled();
    port_ = &rtl_.begin_access(access, cycle);
    if (access.writes) write_to_model(access);
    return *port_;
  }

  void end_access(const Access& access) override {
    if (access.writes) return compare_responses(access);
    const Uncompared& uncompared = layout_.entry.uncompared;
    const std::uint64_t offset = offset_in(layout_, access);
    const bool has_failed = !port_->error().empty();
    const auto read_model = [&] {
      std::vector<std::byte> bytes(access.bytes.size());
      access_model({access.port, access.offset, false, bytes});
      compare_responses(access);
      finish_model(idle_events_after_read);
      return uncompared.without(offset, has_failed ? access.bytes : bytes);
    };
    const bool ends_poll =
        reads_.on_read({offset, uncompared.without(offset, access.bytes), operation_, cycle(),
                        surroundings_.origin(), had_settled_},
                       read_model);
    if (ends_poll && commands_ == 1 && writes_.has_one_open_batch()) on_poll_ended(offset);
  }

  void finish() override {
    std::uint64_t last_work = cycle();
    while (!rtl_.is_settled() && cycle() - last_work < idle_cycles_at_end &&
           (!writes_.is_met(WriteComparison::all) || reads_.has_doubt())) {
      const std::uint64_t earlier_work = busy_cycles();
      run(idle_cycles_at_end);
      if (busy_cycles() != earlier_work && !writes_.is_answered(WriteComparison::all))
        last_work = cycle();
    }
    report(writes_.judge(WriteComparison::all));
    reads_.finish();
    model_->finish();
  }

  void begin_operation(std::uint64_t number, std::uint64_t cycle) override {
    operation_ = number;
    rtl_.begin_operation(number, cycle);
  }

  void pause() override { rtl_.pause(); }
  [[nodiscard]] std::uint64_t cycle() const override { return rtl_.cycle(); }
  [[nodiscard]] bool is_settled() const override { return rtl_.is_settled(); }
  const std::string* state() override { return rtl_.state(); }
  void repeat_accesses() override { rtl_.repeat_accesses(); }
  [[nodiscard]] bool is_line_high() const override { return rtl_.is_line_high(); }
  [[nodiscard]] const rtl::MasterCounts& counts(std::size_t master) const override {
    return rtl_.counts(master);
  }
  [[nodiscard]] bool lacks_only_responses(std::size_t master) const override {
    return rtl_.lacks_only_responses(master);
  }
  void set_memory_latency(std::uint32_t cycles) override { rtl_.set_memory_latency(cycles); }
  [[nodiscard]] std::vector<std::string> unfinished() const override { return rtl_.unfinished(); }
  std::uint64_t pin_digest() override { return rtl_.pin_digest(); }

 private:
  class RtlMemory final : public rtl::Memory {
   public:
    RtlMemory(LockstepDevice& device, rtl::Memory& memory) : device_(device), memory_(memory) {}

    const std::byte* for_reading(Range addresses) override {
      return memory_.for_reading(addresses);
    }
    bool write(std::uint64_t address, std::span<const std::byte> bytes) override {
      if (device_.surroundings_.bytes_at(address) != nullptr) device_.on_rtl_write(address, bytes);
      return memory_.write(address, bytes);
    }

   private:
    LockstepDevice& device_;
    rtl::Memory& memory_;
  };

  // Memory as it will be once the RTL has caught up.
  class ModelMemory final : public rtl::Memory {
   public:
    explicit ModelMemory(LockstepDevice& device) : device_(device) {}

    const std::byte* for_reading(Range addresses) override {
      const std::byte* const found = device_.surroundings_.bytes_at(addresses.begin);
      if (found == nullptr) return nullptr;
      copy_.assign(found, found + addresses.size());
      device_.writes_.overlay(addresses.begin, copy_);
      return copy_.data();
    }
    bool write(std::uint64_t address, std::span<const std::byte> bytes) override {
      if (device_.surroundings_.bytes_at(address) == nullptr) return false;
      ++writes;
      device_.writes_.expect(address, bytes);
      return true;
    }

    std::uint64_t writes = 0;

   private:
    LockstepDevice& device_;
    std::vector<std::byte> copy_;
  };

  void report(std::optional<Finding> finding) const {
    if (!finding) return;
    if (!model_->is_settled() && finding->fix.empty()) {
      finding->fix =
          "note that the model is still running; one with a clock must not take more than twice "
          "the RTL's cycles";
    }
    surroundings_.report(std::move(*finding));
  }

  [[nodiscard]] std::uint64_t busy_cycles() const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < layout_.masters.size(); ++i) sum += rtl_.counts(i).busy_cycles;
    return sum;
  }

  void run_model(std::uint64_t cycles) {
    model_->run(cycles);
    writes_.expect_line(model_->is_line_high());
  }

  [[noreturn]] void give_up(const std::string& why) const {
    throw FinalFinding({.kind = Kind::hang,
                        .message = fmt::format("the model of {} {}", layout_.entry.name, why),
                        .fix = "in lockstep the model must finish each command by itself"});
  }

  void finish_model(std::uint64_t idle_events) {
    std::uint64_t idle = 0;
    for (std::uint64_t events = 0; !model_->is_settled() && idle < idle_events; ++events) {
      if (events == max_events_for_a_command) give_up("never stops writing to memory");
      const std::uint64_t earlier_writes = model_memory_.writes;
      run_model(long_time);
      idle = model_memory_.writes == earlier_writes ? idle + 1 : 0;
    }
  }

  void access_model(const Access& access) {
    const rtl::CpuPort& port = model_->begin_access(access, model_->cycle());
    for (std::uint64_t events = 0; port.is_busy(); ++events) {
      if (model_->is_settled() || events == max_events_for_a_command)
        give_up("never answers this access to " + layout_.name_of(offset_in(layout_, access)));
      run_model(long_time);
    }
    model_error_ = port.error();
  }

  void write_to_model(const Access& access) {
    const bool is_behind =
        !writes_.is_met(WriteComparison::all) || (model_->is_line_high() && !rtl_.is_line_high());
    if (is_behind) reads_.on_work();
    if (model_->is_line_high() && !rtl_.is_line_high()) writes_.allow_more_interrupts();
    if (writes_.is_met(WriteComparison::all)) commands_ = 0;
    const std::uint64_t earlier_writes = model_memory_.writes;
    reads_.on_write();
    if (writes_.open_batches() > max_open_batches) {
      writes_.forget_met_batches();
      report(writes_.judge(writes_.oldest_batch() + 1));
    }
    command_ = {operation_, surroundings_.origin()};
    writes_.begin_batch(command_);
    std::vector<std::byte> bytes(access.bytes.begin(), access.bytes.end());
    access_model({access.port, access.offset, true, bytes});
    finish_model(idle_events_after_command);
    if (model_->is_settled()) run_model(cycles_after_last_event);
    commands_ += model_memory_.writes != earlier_writes ? 1 : 0;
  }

  // The RTL's own error response has a finding already.
  void compare_responses(const Access& access) const {
    if (model_error_.empty() || !port_->error().empty()) return;
    const std::string place = layout_.name_of(offset_in(layout_, access));
    surroundings_.report({.kind = Kind::mismatch,
                          .rule = "response " + place,
                          .message = fmt::format(
                              "operation {}: the RTL takes this {} at {}, and the model answers {}",
                              operation_, access.writes ? "write" : "read", place, model_error_)});
  }

  // The register may tell of something less than the command's end, such as one descriptor's.
  void on_poll_ended(std::uint64_t offset) {
    if (writes_.missing_bytes() == 0) return report(writes_.judge(WriteComparison::all));
    const std::string place = layout_.name_of(offset);
    surroundings_.report(
        {.kind = Kind::mismatch,
         .severity = Severity::warning,
         .rule = "early end " + place,
         .message =
             fmt::format("operation {}: in cycle {}, this poll of {} ends with the model's "
                         "last answer, but the RTL has yet to write {}",
                         operation_, cycle(), place, counted(writes_.missing_bytes(), "byte")),
         .fix =
             "if that answer means done, let the RTL give it only after its last write response"});
  }

  void on_rtl_write(std::uint64_t address, std::span<const std::byte> bytes) {
    if (writes_.observe(address, bytes, cycle())) return;
    if (!has_strayed_) finish_model(idle_events_before_stray);
    if (writes_.observe(address, bytes, cycle())) return;
    has_strayed_ = true;
    report(writes_.observe_stray(address, bytes, cycle(), command_));
  }

  void on_settled() {
    report(writes_.judge(WriteComparison::all));
    writes_.forget_met_batches();
    const bool both_have_lines = layout_.has_interrupt && !layout_.model.interrupts.empty();
    if (!both_have_lines || rtl_.is_line_high() == model_->is_line_high()) return;
    report(Finding{
        .kind = Kind::mismatch,
        .rule = "interrupt of " + layout_.entry.name,
        .message = fmt::format("operation {}: the interrupt line of {} stays {} on the RTL, which "
                               "has settled by cycle {}, and {} on the model",
                               operation_, layout_.entry.name, rtl_.is_line_high() ? "high" : "low",
                               cycle(), model_->is_line_high() ? "high" : "low"),
        .stack = command_.origin.stack(),
        .thread = command_.origin.thread()});
  }

  const DeviceLayout& layout_;
  const Surroundings& surroundings_;
  WriteComparison writes_;
  ReadComparison reads_;
  std::deque<RtlMemory> rtl_memories_;
  ModelMemory model_memory_{*this};
  RtlDevice rtl_;
  std::unique_ptr<Device> model_;

  std::uint64_t operation_ = 0;
  WriteComparison::Cause command_;  // the latest register write
  const rtl::CpuPort* port_ = nullptr;
  std::string model_error_;
  bool had_settled_ = false;  // the RTL, before the latest access
  bool has_strayed_ = false;
  std::uint64_t commands_ = 0;  // that made the model write, since the RTL last caught up
};

}  // namespace

std::unique_ptr<Device> make_lockstep_device(const DeviceLayout& layout, const Description& board,
                                             const Settings& settings,
                                             const Surroundings& surroundings,
                                             const MemoryFor& memory_for) {
  return std::make_unique<LockstepDevice>(layout, board, settings, surroundings, memory_for);
}

}  // namespace presil::soc_board
