#include "sim/client/traps.h"

#include <sys/mman.h>
#include <sys/single_threaded.h>

#include <cstring>
#include <new>
#include <string_view>

#include "sim/client/actions.h"
#include "sim/client/bytes_used.h"
#include "sim/client/connection.h"
#include "sim/client/signals.h"
#include "sim/client/x86_64/context.h"
#include "sim/client/x86_64/run_ahead.h"

namespace presil::client {
namespace {

using link::Access;
using link::Call;

constexpr std::size_t smallest_vector = 16;

class Traps final : private x86::Device {
 public:
  bool handle(std::uintptr_t address, ucontext_t& context) {
    if (x86::is_fetch_fault(context)) return false;
    pc_ = x86::pc_of(context);
    must_retry_ = false;
    const link::Request about_page{.protection = x86::is_write_fault(context)
                                                     ? std::uint32_t{PROT_WRITE}
                                                     : std::uint32_t{PROT_READ},
                                   .address = address,
                                   .pc = pc_};
    const bool on_registers = window_at(address) != nullptr;
    // A copy: the decoder's own lasts only until its next use.
    const x86::Instruction instruction = executor_.decode(pc_);
    if (!on_registers && instruction.atomic) {
      // Other threads may have the page open by now, and only the processor is atomic with them.
      const Access access = ask_about(Call::probe, about_page);
      if (access != Access::trap) return access == Access::retry;
    }
    if (!on_registers) announce_filled_pages(instruction, context);

    const x86::Outcome outcome = executor_.step(instruction, context, *this);
    if (outcome == x86::Outcome::unsupported) {
      return ask_about(Call::open_page, about_page, instruction.mnemonic) == Access::retry;
    }
    if (outcome == x86::Outcome::refused) return must_retry_;
    // Another thread might protect a page meanwhile, for the program's handler to catch.
    if (on_registers && (__libc_single_threaded != 0 || !program_catches_faults())) {
      run_ahead_.run(pc_, context, is_device_busy());
    }
    return true;
  }

 private:
  static Access ask_about(Call call, link::Request request, std::string_view text = {}) {
    request.call = call;
    return static_cast<Access>(ask(request, std::as_bytes(std::span(text))));
  }

  // One trap then does for a memset or a memcpy of any length.
  void announce_filled_pages(const x86::Instruction& instruction, const ucontext_t& context) const {
    const auto [first, last] = x86::bytes_filled_by(instruction, context);
    const std::uintptr_t begin =
        (first + link::page_bytes - 1) / link::page_bytes * link::page_bytes;
    const std::uintptr_t end = last / link::page_bytes * link::page_bytes;
    if (begin >= end) return;
    ask({.call = Call::overwrite, .address = begin, .length = end - begin, .pc = pc_});
  }

  [[nodiscard]] Owner owner_of(std::uintptr_t address) const override {
    if (!is_within_bounds(address)) return Owner::program;
    const Window* window = window_at(address);
    if (window != nullptr) return window->writable ? Owner::registers : Owner::board;
    return takes_posted_writes() ? Owner::idle_board : Owner::board;
  }

  [[nodiscard]] std::uint64_t protection_changes() const override { return answers(); }

  void begin_access(std::uintptr_t pc) override { pc_ = pc; }

  bool is_done(Access access) {
    must_retry_ = access == Access::retry;
    return access == Access::done;
  }

  bool load(std::uintptr_t address, std::span<std::byte> bytes, bool exact) override {
    if (!is_within_bounds(address)) return copy_from_program(address, bytes);
    if (const Window* window = window_at(address)) {
      const link::Request request{
          .call = Call::load, .address = address, .length = bytes.size(), .pc = pc_};
      if (const auto value = try_to_post_read(request, address - window->begin)) {
        std::memcpy(bytes.data(), &*value, bytes.size());
        return true;
      }
    }
    link::BytesUsed used = exact ? link::BytesUsed::all : link::BytesUsed::unknown;
    if (exact && bytes.size() >= smallest_vector) used = bytes_used_at(pc_);
    const auto access = static_cast<Access>(ask({.call = Call::load,
                                                 .mode = static_cast<std::uint32_t>(used),
                                                 .address = address,
                                                 .length = bytes.size(),
                                                 .pc = pc_}));
    if (access == Access::not_mapped) return copy_from_program(address, bytes);
    if (access == Access::done) std::memcpy(bytes.data(), answer_payload(), bytes.size());
    return is_done(access);
  }

  bool store(std::uintptr_t address, std::span<const std::byte> bytes) override {
    if (!is_within_bounds(address)) return copy_to_program(address, bytes);
    link::Request request{
        .call = Call::store, .address = address, .length = bytes.size(), .pc = pc_};
    std::span<const std::byte> payload = bytes;
    if (bytes.size() <= sizeof request.value) {
      std::memcpy(&request.value, bytes.data(), bytes.size());
      payload = {};
      const Window* window = window_at(address);
      if (window != nullptr && window->writable &&
          try_to_post_write(request, address - window->begin)) {
        return true;
      }
    }
    const auto access = static_cast<Access>(ask(request, payload));
    return access == Access::not_mapped ? copy_to_program(address, bytes) : is_done(access);
  }

  x86::Executor executor_;
  x86::RunAhead run_ahead_{executor_, *this};
  std::uintptr_t pc_ = 0;
  bool must_retry_ = false;
};

}  // namespace

bool handle_trap(std::uintptr_t address, ucontext_t& context) {
  static constinit Traps* traps = nullptr;  // lives as long as the process
  if (traps == nullptr) traps = new (allocate_pages(sizeof(Traps))) Traps();
  return traps->handle(address, context);
}

}  // namespace presil::client
