// Wires the modules together and plays the CPU. The CPU runs ahead of the SystemC kernel, which
// catches up only for a command or the end of an operation.
#include "models/fpga/platform.h"

#include <fmt/core.h>

#include "models/base/context.h"
#include "models/fpga/memory.h"
#include "models/fpga/model_core.h"
#include "models/fpga/register_block.h"

namespace presil::fpga {
namespace {

using sc_core::sc_time;

constexpr std::uint64_t ps_per_ns = 1000;
constexpr std::uint64_t never = ~std::uint64_t{0};

struct Board : sc_core::sc_module {
  Board(const sc_core::sc_module_name& name, const Params& params, DeviceMemory& bytes, Core& core)
      : sc_module(name),
        period(sc_time::from_value(params.period_ps())),
        memory("memory", bytes),
        bypass("bypass", period, bus, core),
        ew_add("ew_add", period, bus, core),
        registers("registers", params.interface, core, bypass, ew_add) {
    cpu.bind(registers.socket);
    bypass.socket.bind(bus.engines);
    ew_add.socket.bind(bus.engines);
    bus.memory.bind(memory.socket);
  }

  sc_time period;
  tlm_utils::simple_initiator_socket<Board, 64> cpu{"cpu"};
  Memory memory;
  Bus bus{"bus"};
  EngineModule bypass, ew_add;
  RegisterBlock registers;
};

struct Completion {
  Operation operation;
  std::uint64_t cycles;
  bool bus_error;
};

}  // namespace

struct Platform::Impl {
  Impl(const Params& params, DeviceMemory& memory, Observer& observer, std::unique_ptr<Core> made)
      : params(params),
        observer(observer),
        core(std::move(made)),
        board("board", params, memory, *core) {
    board.bypass.interrupt = board.ew_add.interrupt =
        [this](const Operation& operation, const Result& result, std::uint64_t cycles) {
          board.registers.file.complete(result);
          completions.push_back({operation, cycles, result.bus_error});
        };
    set_latency(params.memory_latency_cycles);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  ~Impl() { context.activate(); }

  void set_latency(std::uint64_t cycles) {
    board.memory.latency = sc_time::from_value(board.period.value() * cycles);
  }

  void deliver_problems() {
    for (Problem& problem : std::exchange(core->problems, {})) {
      observer.on_finding(std::move(problem.finding), problem.operation, problem.fatal);
    }
  }

  // Runs the kernel through all that happens at next_event_ps.
  void run_next_event() {
    context.activate();
    kernel_ps = next_event_ps;
    sc_core::sc_start(sc_time::from_value(kernel_ps) - sc_core::sc_time_stamp());
    while (sc_core::sc_pending_activity_at_current_time()) sc_core::sc_start(sc_core::SC_ZERO_TIME);
    find_next_event();
    deliver_problems();
    // Only one engine runs at a time, so there is at most one.
    if (completions.empty()) return;
    const Completion done = completions.back();
    completions.clear();
    observer.on_finish(done.operation, done.cycles, done.bus_error);
  }

  void find_next_event() {
    const bool busy = board.bypass.busy() || board.ew_add.busy();
    next_event_ps = busy ? kernel_ps + sc_core::sc_time_to_pending_activity().value() : never;
  }

  void advance_to(std::uint64_t ps) {
    now_ps = std::max(now_ps, ps);
    while (next_event_ps <= now_ps) run_next_event();
  }

  std::uint64_t transport(tlm::tlm_command command, const RegisterWrite& access) {
    std::uint64_t data = access.value;
    payload.set_command(command);
    payload.set_address(access.offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&data));
    payload.set_data_length(access.bytes);
    sc_time ahead = sc_time::from_value(now_ps - kernel_ps);
    board.cpu->b_transport(payload, ahead);
    if (!core->problems.empty()) deliver_problems();
    return data;
  }

  void report(Kind kind, Severity severity, std::string_view rule, std::string message,
              std::string_view fix) {
    observer.on_finding({kind, severity, std::string(rule), std::move(message), std::string(fix)},
                        0, false);
  }

  // Takes the access's time. Returns its register, or null after reporting why there is none.
  const Register* begin_access(std::uint32_t offset, bool is_write) {
    context.activate();
    advance_to(now_ps + params.register_ns * ps_per_ns);
    if (const Register* found = find_register(params.interface, offset)) return found;
    const std::string_view action = is_write ? "a write to" : "a read of";
    if (const Unmodelled* part = find_unmodelled(offset)) {
      if (is_write && offset / 8 != part->command / 8) return nullptr;
      const bool is_command = is_write && part->first != part->last;
      observer.on_finding(unsupported(is_command ? "a command for" : action, part->name, offset), 0,
                          true);
    } else {
      report(Kind::bad_register, Severity::error, "unknown register",
             fmt::format("{} offset {:#05x}, where board {} has no register", action, offset,
                         params.name),
             "check the offset, and that --board matches the driver");
    }
    return nullptr;
  }

  void wait_if_busy(const Register& target, const RegisterWrite& access) {
    const EngineModule& engine = board.registers.engine(target.block);
    if (target.block == Block::shared || !engine.busy()) return;
    const std::uint64_t changes =
        (board.registers.file.peek(access.offset) ^ access.value << access.offset % 8 * 8) &
        lanes_of(access.offset, access.bytes);
    if (changes == 0 && target.access != Access::command) return;
    report(Kind::busy, Severity::error, "reprogrammed",
           fmt::format("{} was written while operation {} ({}) is still running",
                       describe_register(params.interface, access.offset, access.value),
                       engine.operation().number, engine.operation().name),
           "wait for the engine's interrupt first");
    while (engine.busy()) advance_to(next_event_ps);
  }

  void write(const RegisterWrite& access) {
    const Register* target = begin_access(access.offset, true);
    if (target == nullptr) return;
    if (target->access == Access::read_only || target->access == Access::read_clears) {
      return report(
          Kind::bad_register, Severity::error, "read-only",
          fmt::format("a write to {} ({:#05x}), which is read-only", target->name, target->offset),
          target->access == Access::read_clears ? "a read clears this register" : "");
    }
    if (access.bytes != 8) {
      report(Kind::bad_register, Severity::warning, "width",
             fmt::format("a {}-bit write to {} ({:#05x}), which is 64 bits wide", 8 * access.bytes,
                         target->name, access.offset),
             "write the whole register through a volatile uint64_t");
    }
    wait_if_busy(*target, access);
    const std::uint64_t commands = board.registers.file.commands();
    transport(tlm::TLM_WRITE_COMMAND, access);
    if (board.registers.file.commands() == commands) return;
    next_event_ps = now_ps;
    observer.on_start(board.registers.engine(target->block).operation());
    advance_to(now_ps);
  }

  Params params;
  Observer& observer;
  std::unique_ptr<Core> core;
  Context context;
  Board board;
  tlm::tlm_generic_payload payload;
  std::vector<Completion> completions;
  std::uint64_t now_ps = 0;
  std::uint64_t kernel_ps = 0;
  std::uint64_t next_event_ps = never;
};

Platform::Platform(const Params& params, DeviceMemory& memory, Observer& observer)
    : Platform(params, memory, observer, std::make_unique<ModelCore>(params.dma)) {}

Platform::Platform(const Params& params, DeviceMemory& memory, Observer& observer,
                   std::unique_ptr<Core> core)
    : impl_(std::make_unique<Impl>(params, memory, observer, std::move(core))) {}

Platform::~Platform() = default;

std::uint64_t Platform::read(std::uint32_t offset, std::uint32_t bytes) {
  if (impl_->begin_access(offset, false) == nullptr) return 0;
  return impl_->transport(tlm::TLM_READ_COMMAND, {offset, 0, bytes});
}

void Platform::write(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes) {
  impl_->write({offset, value & lanes_of(0, bytes), bytes});
}

bool Platform::busy() const { return impl_->next_event_ps != never; }

void Platform::advance(std::uint64_t ns) {
  // Time stops after about 100 days, well short of overflow.
  const std::uint64_t room = (never / 2 - std::min(impl_->now_ps, never / 2)) / ps_per_ns;
  impl_->advance_to(impl_->now_ps + std::min(ns, room) * ps_per_ns);
}

void Platform::finish_next() {
  if (busy()) impl_->advance_to(impl_->next_event_ps);
}

std::uint64_t Platform::now_ps() const { return impl_->now_ps; }

void Platform::set_extra_memory_latency(std::uint32_t cycles) {
  impl_->set_latency(std::uint64_t{impl_->params.memory_latency_cycles} + cycles);
}

}  // namespace presil::fpga
