// Wires the modules together and plays the CPU. The CPU runs ahead of the SystemC kernel, which
// catches up only for a command or the end of an operation. A core that is clocked keeps up with
// the CPU.
#include "models/fpga/platform.h"

#include <tlm_utils/simple_initiator_socket.h>

#include "models/base/context.h"
#include "models/fpga/accelerator.h"
#include "models/fpga/clocked_core.h"
#include "models/fpga/model_core.h"
#include "models/fpga/notice_queue.h"
#include "models/fpga/register_block.h"
#include "models/soc/dram.h"
#include "models/soc/payload.h"
#include "models/soc/router.h"

namespace presil::fpga {
namespace {

using sc_core::sc_time;

constexpr std::uint64_t ps_per_ns = 1000;
constexpr std::uint64_t never = ~std::uint64_t{0};
constexpr std::uint64_t last_ps = never / 2;  // about 100 days, well short of overflow

// The kernel's time resolution is 1 ps.
sc_time time_of_ps(std::uint64_t ps) { return sc_time::from_value(ps); }

// It goes no further than last_ps.
std::uint64_t later_by(std::uint64_t ps, std::uint64_t ns) {
  const std::uint64_t ns_left = (last_ps - std::min(ps, last_ps)) / ps_per_ns;
  return ps + (std::min(ns, ns_left) * ps_per_ns);
}

soc::Dram::FindBlock blocks_of(DeviceMemory& memory) {
  return [&memory](std::uint64_t address) {
    const std::span<std::byte> bytes = memory.resolve(address);
    return soc::Dram::Block{address, reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()};
  };
}

struct Soc : sc_core::sc_module {
  enum Initiator : std::size_t { from_cpu, from_accelerator, initiators };
  enum Target : std::size_t { to_registers, to_dram, targets };

  Soc(const sc_core::sc_module_name& name, DeviceMemory& memory, AcceleratorSetup setup)
      : sc_module(name),
        dram("dram", blocks_of(memory), sc_core::SC_ZERO_TIME),
        accelerator("accelerator", std::move(setup)) {
    cpu.bind(router.from_initiators[from_cpu]);
    accelerator.memory.bind(router.from_initiators[from_accelerator]);
    router.to_targets[to_registers].bind(accelerator.registers);
    router.to_targets[to_dram].bind(dram.socket);
    accelerator.irq.bind(irq);

    router.map_for(from_cpu, to_registers, accelerator_base, register_page_bytes);
    router.map_for(from_cpu, to_dram, 0, accelerator_base);
    // A large board's memory reaches past the registers, which the DMA does not see.
    router.map_for(from_accelerator, to_dram, 0, bus_limit);
  }

  tlm_utils::simple_initiator_socket<Soc, 64> cpu{"cpu"};
  soc::Router router{"router", initiators, targets};
  soc::Dram dram;
  Accelerator accelerator;
  sc_core::sc_signal<bool> irq{"irq"};
};

}  // namespace

struct Platform::Impl {
  Impl(const Params& params, DeviceMemory& memory, Observer& observer, std::unique_ptr<Core> core)
      : params(params),
        observer(observer),
        clocked(core->clocked()),
        soc("soc", memory,
            {.params = params,
             .core = std::move(core),
             .listener = notices,
             .dmi_only = true,
             .operation_ended = &operation_ended}) {
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    set_latency(params.memory_latency_cycles);
  }

  ~Impl() { context.activate(); }

  void set_latency(std::uint64_t cycles) {
    context.activate();
    soc.dram.set_latency(time_of_ps(params.period_ps() * cycles));
  }

  // Runs the kernel through all that happens up to that time, and at it.
  void run_kernel_to(std::uint64_t ps) {
    context.activate();
    sc_core::sc_start(time_of_ps(ps - kernel_ps));
    kernel_ps = ps;
    while (sc_core::sc_pending_activity_at_current_time()) sc_core::sc_start(sc_core::SC_ZERO_TIME);
    next_event_ps = never;
    if (notices->unfinished_operations() != 0) {
      next_event_ps = kernel_ps + sc_core::sc_time_to_pending_activity().value();
    }
  }

  void run_due_events() {
    while (next_event_ps <= now_ps) {
      run_kernel_to(next_event_ps);
      notices->deliver_to(observer);
    }
  }

  // From a time of the clocked core, which counts the idle time too.
  [[nodiscard]] std::uint64_t without_idle_time(std::uint64_t ps) const {
    return ps - std::min(ps, idle_ps);
  }

  // Returns whether it has stopped early, at the end of an operation.
  bool clock_core_to(std::uint64_t core_ps) {
    context.activate();
    const std::optional<std::uint64_t> end = clocked->run_to(core_ps);
    notices->deliver_to(observer);
    if (!end) return false;
    next_event_ps = std::max(without_idle_time(*end), kernel_ps);
    now_ps = std::max(now_ps, next_event_ps);
    operation_ended.notify(time_of_ps(next_event_ps - kernel_ps));
    run_due_events();
    return true;
  }

  void advance_to(std::uint64_t ps) {
    now_ps = std::max(now_ps, ps);
    run_due_events();
    while (clocked != nullptr && clock_core_to(now_ps + idle_ps)) {
    }
  }

  void finish_next() {
    if (notices->unfinished_operations() == 0) return;
    if (clocked == nullptr) return advance_to(next_event_ps);
    clock_core_to(ClockedCore::until_operation_ends);
  }

  // An access starts with a cycle, and not before the one before it has ended.
  void wait_for_clocked_core() {
    while (clocked != nullptr && without_idle_time(clocked->now_ps()) > now_ps) {
      advance_to(without_idle_time(clocked->now_ps()));
    }
  }

  // One try, at the CPU's time. The delay that comes back is what access() has already spent.
  tlm::tlm_response_status transport(tlm::tlm_command command, std::uint32_t offset,
                                     std::uint64_t& data, std::uint32_t bytes) {
    wait_for_clocked_core();
    context.activate();
    soc::prepare(payload, command, accelerator_base + offset, &data, bytes);
    sc_time ahead = time_of_ps(now_ps - kernel_ps);
    const std::size_t unfinished = notices->unfinished_operations();
    try {
      soc.cpu->b_transport(payload, ahead);
    } catch (FinalFinding& thrown) {
      notices->on_finding(std::move(thrown.finding), 0);
    }
    const tlm::tlm_response_status status = payload.get_response_status();
    if (notices->empty() && clocked == nullptr) return status;
    if (notices->unfinished_operations() > unfinished) next_event_ps = now_ps;
    notices->deliver_to(observer);
    advance_to(now_ps);
    return status;
  }

  std::uint64_t access(tlm::tlm_command command, std::uint32_t offset, std::uint64_t data,
                       std::uint32_t bytes) {
    advance_to(now_ps + params.register_ns * ps_per_ns);
    if (offset >= register_page_bytes) {
      observer.on_finding(unknown_register(params, offset, command == tlm::TLM_WRITE_COMMAND), 0);
      return 0;
    }
    // That response asks the CPU to wait for a running engine.
    while (transport(command, offset, data, bytes) == tlm::TLM_GENERIC_ERROR_RESPONSE) {
      finish_next();
    }
    return data;
  }

  Params params;
  Observer& observer;
  std::shared_ptr<NoticeQueue> notices = std::make_shared<NoticeQueue>();
  ClockedCore* clocked;  // or null
  Context context;
  sc_core::sc_event operation_ended;
  Soc soc;
  tlm::tlm_generic_payload payload;
  std::uint64_t now_ps = 0;
  std::uint64_t idle_ps = 0;
  std::uint64_t kernel_ps = 0;
  std::uint64_t next_event_ps = never;
};

Platform::Platform(const Params& params, DeviceMemory& memory, Observer& observer)
    : Platform(params, memory, observer, std::make_unique<ModelCore>(params)) {}

Platform::Platform(const Params& params, DeviceMemory& memory, Observer& observer,
                   std::unique_ptr<Core> core)
    : impl_(std::make_unique<Impl>(params, memory, observer, std::move(core))) {}

Platform::~Platform() = default;

std::uint64_t Platform::read(std::uint32_t offset, std::uint32_t bytes) {
  return impl_->access(tlm::TLM_READ_COMMAND, offset, 0, bytes);
}

void Platform::write(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes) {
  impl_->access(tlm::TLM_WRITE_COMMAND, offset, value, bytes);
}

std::optional<std::uint64_t> Platform::peek(std::uint32_t offset) {
  impl_->context.activate();
  std::uint64_t value = 0;
  const std::uint64_t address = accelerator_base + offset - offset % register_bytes;
  soc::prepare(impl_->payload, tlm::TLM_READ_COMMAND, address, &value, register_bytes);
  if (impl_->soc.cpu->transport_dbg(impl_->payload) != register_bytes) return std::nullopt;
  return value;
}

bool Platform::interrupt_line() {
  impl_->advance_to(impl_->now_ps);
  impl_->run_kernel_to(impl_->now_ps);
  return impl_->soc.irq.read();
}

bool Platform::busy() const { return impl_->notices->unfinished_operations() != 0; }

bool Platform::is_clocked() const { return impl_->clocked != nullptr; }

bool Platform::ends_any_during_next_access() const {
  return impl_->next_event_ps <= impl_->now_ps + impl_->params.register_ns * ps_per_ns;
}

void Platform::advance(std::uint64_t ns) { impl_->advance_to(later_by(impl_->now_ps, ns)); }

void Platform::pass_idle_time(std::uint64_t ns) {
  if (!is_clocked()) return;
  impl_->idle_ps = later_by(impl_->idle_ps, ns);
  impl_->advance_to(impl_->now_ps);
}

void Platform::finish_next() { impl_->finish_next(); }

std::uint64_t Platform::now_ps() const { return impl_->now_ps; }

void Platform::set_extra_memory_latency(std::uint32_t cycles) {
  impl_->set_latency(std::uint64_t{impl_->params.memory_latency_cycles} + cycles);
}

void Platform::forget(std::uint64_t address, std::uint64_t bytes) {
  impl_->context.activate();
  impl_->soc.dram.invalidate(address, bytes);
}

}  // namespace presil::fpga
