#include "models/fpga/register_block.h"

#include <fmt/core.h>

#include <cstring>

#include "models/soc/payload.h"

namespace presil::fpga {
namespace {

using sc_core::sc_time;

std::string_view describe_access(bool is_write) { return is_write ? "a write to" : "a read of"; }

bool caller_can_wait() {
  if (sc_core::sc_get_status() != sc_core::SC_RUNNING) return false;
  const sc_core::sc_curr_proc_kind kind = sc_core::sc_get_current_process_handle().proc_kind();
  return kind == sc_core::SC_THREAD_PROC_ || kind == sc_core::SC_CTHREAD_PROC_;
}

void synchronize(sc_time& delay) {
  sc_core::wait(delay);
  delay = sc_core::SC_ZERO_TIME;
}

// Is it a plain access to bytes of one register?
tlm::tlm_response_status check_form(const tlm::tlm_generic_payload& payload) {
  const unsigned length = payload.get_data_length();
  if (payload.get_address() >= register_page_bytes) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (length == 0 || payload.get_address() % register_bytes + length > register_bytes ||
      soc::addressed_bytes(payload) != length) {
    return tlm::TLM_BURST_ERROR_RESPONSE;
  }
  if (payload.get_byte_enable_ptr() == nullptr) return tlm::TLM_OK_RESPONSE;
  for (unsigned i = 0; i < length; ++i) {
    if (!soc::is_enabled(payload, i)) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  }
  return tlm::TLM_OK_RESPONSE;
}

// Nearly every access is a whole register, which then takes no call to memcpy.
void copy_bytes(void* to, const void* from, unsigned bytes) {
  if (bytes == register_bytes) {
    std::memcpy(to, from, register_bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

Finding unknown_register(const Params& params, std::uint32_t offset, bool is_write) {
  return {.kind = Kind::bad_register,
          .rule = "unknown register",
          .message = fmt::format("{} offset {:#05x}, where board {} has no register",
                                 describe_access(is_write), offset, params.name),
          .fix = "check the offset, and that --board matches the driver"};
}

RegisterBlock::RegisterBlock(const sc_core::sc_module_name& name, const AcceleratorSetup& setup,
                             Clock& clock, RegisterFile& file, Sequencer& sequencer)
    : sc_module(name), setup_(setup), clock_(clock), file_(file), sequencer_(sequencer) {
  socket.register_b_transport(this, &RegisterBlock::b_transport);
  socket.register_transport_dbg(this, &RegisterBlock::transport_dbg);
}

void RegisterBlock::start_of_simulation() {
  access_time_ = clock_.time_of_ns(setup_.params.register_ns);
}

void RegisterBlock::b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
  payload.set_response_status(access(payload, delay));
  delay += access_time_;
}

RegisterBlock::Status RegisterBlock::access(tlm::tlm_generic_payload& payload, sc_time& delay) {
  if (const Status form = check_form(payload); form != tlm::TLM_OK_RESPONSE) return form;
  const auto offset = static_cast<std::uint32_t>(payload.get_address());
  const Register* target = find_register(setup_.params.interface, offset);
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) {
    return target != nullptr ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  if (target == nullptr) return access_missing(offset, payload.is_write());
  if (sequencer_.may_change_within(delay) && caller_can_wait()) {
    synchronize(delay);
    sequencer_.wait_until_settled();
  }
  if (payload.is_read()) {
    read(*target, payload, delay);
    return tlm::TLM_OK_RESPONSE;
  }
  RegisterWrite written{offset, 0, payload.get_data_length()};
  copy_bytes(&written.value, payload.get_data_ptr(), written.bytes);
  return write(*target, written, delay);
}

RegisterBlock::Status RegisterBlock::access_missing(std::uint32_t offset, bool is_write) {
  const Unmodelled* part = find_unmodelled(offset);
  if (part == nullptr) {
    report(unknown_register(setup_.params, offset, is_write));
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  const bool is_parameter = offset / register_bytes != part->command / register_bytes;
  if (is_write && is_parameter) return tlm::TLM_OK_RESPONSE;
  const bool is_command = is_write && part->first != part->last;
  report(unsupported(is_command ? "a command for" : describe_access(is_write), part->name, offset));
  return is_command ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE;
}

void RegisterBlock::read(const Register& target, tlm::tlm_generic_payload& payload,
                         const sc_time& delay) {
  const bool was_raised = file_.interrupt_is_raised();
  const std::uint64_t value =
      file_.read(target, payload.get_address(), payload.get_data_length(), setup_.core.get());
  copy_bytes(payload.get_data_ptr(), &value, payload.get_data_length());
  if (was_raised && !file_.interrupt_is_raised()) sequencer_.interrupt_cleared(delay);
}

RegisterBlock::Status RegisterBlock::write(const Register& target, const RegisterWrite& access,
                                           sc_time& delay) {
  if (target.access == Access::read_only || target.access == Access::read_clears) {
    report({.kind = Kind::bad_register,
            .rule = "read-only",
            .message = fmt::format("a write to {} ({:#05x}), which is read-only", target.name,
                                   target.offset),
            .fix = target.access == Access::read_clears ? "a read clears this register" : ""});
    return tlm::TLM_COMMAND_ERROR_RESPONSE;
  }
  if (!wait_for_engine(target, access, delay)) return tlm::TLM_GENERIC_ERROR_RESPONSE;
  if (access.bytes != register_bytes) {
    report({.kind = Kind::bad_register,
            .severity = Severity::warning,
            .rule = "width",
            .message = fmt::format("a {}-bit write to {} ({:#05x}), which is 64 bits wide",
                                   8 * access.bytes, target.name, access.offset),
            .fix = "write the whole register through a volatile uint64_t"});
  }
  if (!file_.write(target, access)) {
    setup_.core->write(access, false);
    return tlm::TLM_OK_RESPONSE;
  }
  Decoded decoded = file_.take_command(target);
  if (Finding* finding = std::get_if<Finding>(&decoded)) {
    report(std::move(*finding));
  } else {
    setup_.core->write(access, true);
    sequencer_.command(std::get<Operation>(decoded), delay);
  }
  return tlm::TLM_OK_RESPONSE;
}

bool RegisterBlock::wait_for_engine(const Register& target, const RegisterWrite& access,
                                    sc_time& delay) {
  const Operation* running = sequencer_.operation_using(target.block);
  if (running == nullptr) return true;
  if (target.access != Access::command && !file_.would_change(access)) return true;
  if (std::exchange(reported_busy_, running->number) != running->number) {
    report({.kind = Kind::busy,
            .rule = "reprogrammed",
            .message =
                fmt::format("{} was written while operation {} ({}) is still running",
                            describe_register(setup_.params.interface, access.offset, access.value),
                            running->number, running->name),
            .fix = "wait for the engine's interrupt first"});
  }
  if (!caller_can_wait() || sequencer_.is_caller()) return false;
  synchronize(delay);
  sequencer_.wait_until_unused(target.block);
  return true;
}

// It goes up to the first byte that is in no register. A write stops at one that holds results too.
unsigned RegisterBlock::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (payload.get_address() >= register_page_bytes) return 0;
  unsigned done = 0;
  for (; done < payload.get_data_length(); ++done) {
    const std::uint32_t offset = payload.get_address() + done;
    const Register* target = find_register(setup_.params.interface, offset);
    if (target == nullptr) break;
    if (payload.is_read()) {
      payload.get_data_ptr()[done] = file_.peek(offset, 1);
    } else if (payload.is_write()) {
      if (target->access != Access::read_write && target->access != Access::command) break;
      file_.store({offset, payload.get_data_ptr()[done], 1});
    }
  }
  return done;
}

}  // namespace presil::fpga
