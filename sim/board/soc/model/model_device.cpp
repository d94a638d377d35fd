#include "sim/board/soc/model/model_device.h"

#include <deque>

#include "sim/board/soc/model/sockets.h"
#include "sim/rtl/plugin/design.h"
#include "sim/rtl/ports/names.h"

namespace presil::soc_board {
namespace {

using sc_core::sc_time;
using Signal = sc_core::sc_signal<bool, sc_core::SC_MANY_WRITERS>;

constexpr std::uint64_t cycles_in_reset = 32;
constexpr std::uint64_t never = ~std::uint64_t{0};

// Drives the module's clocks and resets, and watches its interrupts.
class Wires final : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Wires);
  Wires(const sc_core::sc_module_name& name, Module& module, const sc_time& period)
      : sc_module(name) {
    for (sc_core::sc_in<bool>* input : module.inputs) bind_input(*input, period);
    for (sc_core::sc_inout<bool>* output : module.other_outputs) output->bind(add_signal(false));
    SC_METHOD(look_at_interrupts);
    for (sc_core::sc_inout<bool>* output : module.interrupts) {
      const bool is_active_low = rtl::names_active_low(output->basename());
      interrupts_.push_back({add_signal(is_active_low), is_active_low});
      output->bind(interrupts_.back().signal);
      sensitive << interrupts_.back().signal;
    }
  }

  [[nodiscard]] bool has_reset() const { return !resets_.empty(); }

  void leave_reset() {
    for (const Line& reset : resets_) reset.signal.write(reset.is_active_low);
  }

  bool is_line_high = false;
  bool has_line_risen = false;  // the caller clears it

 private:
  struct Line {
    Signal& signal;
    bool is_active_low;
  };

  Signal& add_signal(bool value) {
    return signals_.emplace_back(sc_core::sc_gen_unique_name("signal"), value);
  }

  void bind_input(sc_core::sc_in<bool>& input, const sc_time& period) {
    const std::string_view name = input.basename();
    if (rtl::names_a_clock(name)) {
      if (!clock_) clock_.emplace("clock", period);
      input.bind(*clock_);
    } else if (rtl::names_a_reset(name)) {
      const bool is_active_low = rtl::names_active_low(name);
      resets_.push_back({add_signal(!is_active_low), is_active_low});
      input.bind(resets_.back().signal);
    } else {
      input.bind(add_signal(rtl::names_a_clock_enable(name)));
    }
  }

  void look_at_interrupts() {
    const bool level = std::ranges::any_of(
        interrupts_, [](const Line& line) { return line.signal.read() != line.is_active_low; });
    has_line_risen |= level && !is_line_high;
    is_line_high = level;
  }

  std::optional<sc_core::sc_clock> clock_;
  std::deque<Signal> signals_;
  std::vector<Line> resets_;
  std::vector<Line> interrupts_;
};

class ModelDevice final : public Device {
 public:
  ModelDevice(const DeviceLayout& layout, const Description& board, const MemoryFor& memory_for)
      : layout_(layout),
        module_(layout.entry.model, layout.entry.name),
        period_(static_cast<double>(board.period_ps()), sc_core::SC_PS),
        wires_("presil_wires", module_, period_) {
    if (period_ == sc_core::SC_ZERO_TIME) {
      throw Error("the model sets a time resolution that is coarser than the board's clock");
    }
    for (const Module::Socket& target : module_.targets) {
      cpus_.emplace_back(sc_core::sc_gen_unique_name("presil_cpu"), target);
    }
    for (const Module::Socket& initiator : module_.initiators) {
      memories_.emplace_back(sc_core::sc_gen_unique_name("presil_memory"), initiator,
                             memory_for(initiator.object->basename()), period_);
    }
    set_memory_latency(board.memory_latency_cycles);
  }

  ~ModelDevice() override { module_.activate(); }

  void reset() override {
    in_kernel([&] {
      sc_core::sc_start(sc_core::SC_ZERO_TIME);
      if (!wires_.has_reset()) return;
      run_kernel_to(cycles_in_reset * period_.value());
      wires_.leave_reset();
    });
    origin_ = sc_core::sc_time_stamp().value();
    next_event_ = 0;
  }

  std::uint64_t run(std::uint64_t cycles) override {
    const std::uint64_t taken = std::min(cycles - 1, quiet_cycles()) + 1;
    cycle_ += taken;
    if (next_event_ <= cycle_) catch_up();
    // A pulse shorter than a cycle shows for one.
    const bool has_risen = std::exchange(wires_.has_line_risen, false);
    is_line_high_ = wires_.is_line_high || has_risen;
    if (is_line_high_ != wires_.is_line_high) next_event_ = cycle_ + 1;
    return taken;
  }

  // Each run ends with the first cycle that has an event.
  void pause() override {}
  [[nodiscard]] std::uint64_t quiet_cycles() const override {
    return next_event_ > cycle_ ? next_event_ - cycle_ - 1 : 0;
  }
  [[nodiscard]] std::uint64_t cycle() const override { return cycle_; }
  [[nodiscard]] bool is_settled() const override { return next_event_ == never; }
  const std::string* state() override { return is_settled() ? &no_state_ : nullptr; }
  [[nodiscard]] bool is_line_high() const override { return is_line_high_; }

  const rtl::CpuPort& begin_access(const Access& access, std::uint64_t cycle) override {
    cycle_ = std::max(cycle_, cycle);
    in_kernel([&] {
      run_kernel_to(time_of(cycle_));
      cpus_[access.port].begin(on_bus(layout_, access));
    });
    next_event_ = cycle_;
    return cpus_[access.port];
  }

  [[nodiscard]] const rtl::MasterCounts& counts(std::size_t master) const override {
    return memories_[master].counts;
  }
  void set_memory_latency(std::uint32_t cycles) override {
    for (MemorySocket& memory : memories_) memory.latency_cycles = cycles;
  }

  // That calls the module's end_of_simulation().
  void finish() override {
    is_finishing_ = true;
    in_kernel([] { sc_core::sc_stop(); });
  }

 private:
  // In the kernel's ticks, and well short of their overflow.
  [[nodiscard]] std::uint64_t time_of(std::uint64_t cycle) const {
    return origin_ +
           (std::min<std::uint64_t>(cycle, never / 2 / period_.value()) * period_.value());
  }

  [[noreturn]] void stop(const std::string& why) const {
    throw FinalFinding({.kind = Kind::protocol,
                        .rule = why,
                        .message = fmt::format("the model of {} stopped in cycle {}: {}",
                                               layout_.entry.name, cycle_, why)});
  }

  template <typename Work>
  void in_kernel(Work work) {
    const rtl::Running running(layout_.entry.model.c_str());
    module_.activate();
    try {
      work();
    } catch (const sc_core::sc_report& report) {
      if (!sc_core::sc_start_of_simulation_invoked()) {
        throw Error("{}: the model of {} cannot be elaborated: {}", layout_.entry.where,
                    layout_.entry.name, text_of(report));
      }
      stop(text_of(report));
    } catch (const FinalFinding&) {
      throw;
    } catch (const std::exception& error) {
      stop(error.what());
    }
  }

  void start_kernel(const sc_time& duration) {
    sc_core::sc_start(duration);
    if (sc_core::sc_get_status() == sc_core::SC_STOPPED && !is_finishing_) stop("sc_stop()");
  }

  // Through all that happens up to that time, and at it. The model may call sc_pause().
  void run_kernel_to(std::uint64_t time) {
    while (sc_core::sc_time_stamp().value() < time) {
      start_kernel(sc_time::from_value(time - sc_core::sc_time_stamp().value()));
    }
    while (sc_core::sc_pending_activity_at_current_time()) start_kernel(sc_core::SC_ZERO_TIME);
  }

  void catch_up() {
    in_kernel([&] { run_kernel_to(time_of(cycle_)); });
    next_event_ = never;
    if (!sc_core::sc_pending_activity()) return;
    const std::uint64_t ticks = sc_core::sc_time_to_pending_activity().value();
    next_event_ = cycle_ + ((ticks + period_.value() - 1) / period_.value());
  }

  const DeviceLayout& layout_;
  Module module_;
  sc_time period_;
  Wires wires_;
  std::deque<CpuSocket> cpus_;
  std::deque<MemorySocket> memories_;
  std::uint64_t origin_ = 0;  // the kernel's time at cycle 0
  std::uint64_t cycle_ = 0;
  std::uint64_t next_event_ = 0;  // the cycle
  bool is_line_high_ = false;
  bool is_finishing_ = false;
  const std::string no_state_;
};

}  // namespace

std::unique_ptr<Device> make_model_device(const DeviceLayout& layout, const Description& board,
                                          const MemoryFor& memory_for) {
  return for_device(layout.entry, [&]() -> std::unique_ptr<Device> {
    return std::make_unique<ModelDevice>(layout, board, memory_for);
  });
}

}  // namespace presil::soc_board
