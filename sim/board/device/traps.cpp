#include "sim/board/device/traps.h"

#include <utility>

#include "sim/board/checks/addresses.h"

namespace presil::fpga {
namespace {

// A page that mixes stale bytes with others traps on all of them. These bound what that can cost;
// past them the page is opened, and a missing invalidate on it goes unseen.
constexpr std::uint32_t max_traps_for_an_instruction = 20'000;
constexpr std::uint64_t max_stores_on_stale_bytes = 64;  // between two device calls
constexpr std::uint64_t max_bytes_opened = 16 * page_bytes;

constexpr greg_t write_fault = 1 << 1;
constexpr greg_t fetch_fault = 1 << 4;

}  // namespace

Traps::Located Traps::locate(std::uintptr_t address, std::size_t bytes) const {
  Buffer* buffer = board_.buffers().find(Space::program, address);
  if (buffer == nullptr) return {};
  const std::uint64_t offset = address - buffer->allocation().mapped.begin;
  return offset < buffer->all().end ? Located{buffer, {offset, offset + bytes}} : Located{};
}

Traps::Owner Traps::owner_of(std::uintptr_t address) const {
  const bridge::Host& host = board_.caller().host();
  if (address < host.low || address >= host.high) return Owner::program;
  return mappings_.is_register_page(address) ? Owner::registers : Owner::simulator;
}

bool Traps::afford_trap() {
  std::uint32_t& traps = harmless_traps_[board_.caller().pc()];
  return traps < max_traps_for_an_instruction && ++traps != 0;
}

// After one finding the rest of the stale range is read at full speed.
bool Traps::reads_stale(const Located& at, bool exact) {
  if (!board_.checks()->on_cpu_read(*at.buffer, at.range, board_.caller().pc(), exact))
    return false;
  at.buffer->pages().allow_reads(at.buffer->pages().run_at(at.range.begin));
  return true;
}

bool Traps::load(std::uintptr_t address, std::span<std::byte> bytes, bool exact) {
  if (mappings_.is_register_page(address)) {
    registers_.load(address % page_bytes, bytes);
    return true;
  }
  const Located at = locate(address, bytes.size());
  if (at.buffer == nullptr) return board_.caller().read(address, bytes);
  GuardedPages& pages = at.buffer->pages();
  if (pages.at(at.range.begin) == Guard::closed && !reads_stale(at, exact) && !afford_trap()) {
    pages.allow_reads(at.range.pages());
  }
  at.buffer->cpu_load(at.range.begin, bytes);
  return true;
}

// A sweep through the buffer opens twice as much each time.
void Traps::open_for_writing(const Located& at) {
  const std::uintptr_t base = at.buffer->allocation().mapped.begin;
  Range pages = at.range.pages();
  if (base + pages.begin == opened_.end) {
    pages.end = pages.begin + std::min(2 * opened_.size(), max_bytes_opened);
  }
  opened_ = {base + pages.begin, base + pages.end};
  at.buffer->open_for_writing(pages);
}

bool Traps::store(std::uintptr_t address, std::span<const std::byte> bytes) {
  if (mappings_.is_register_page(address)) {
    registers_.store(address % page_bytes, bytes);
    return true;
  }
  const Located at = locate(address, bytes.size());
  if (at.buffer == nullptr) return board_.caller().write(address, bytes);
  if (at.buffer->pages().at(at.range.begin) != Guard::open) {
    if (std::exchange(exact_stores_activity_, board_.activity()) != board_.activity()) {
      exact_stores_ = 0;
    }
    if (board_.checks() != nullptr) board_.checks()->on_cpu_write(*at.buffer, at.range);
    const bool on_stale = !at.buffer->stale().first_run(at.range).empty();
    if (board_.checks() == nullptr || (on_stale && ++exact_stores_ > max_stores_on_stale_bytes) ||
        !afford_trap()) {
      open_for_writing(at);
    }
  }
  at.buffer->cpu_store(at.range.begin, bytes);
  return true;
}

void Traps::explain_crash(std::uintptr_t address, bool writes) {
  if (board_.checks() == nullptr) return;
  const auto action = [&] { return writes ? "the CPU writes" : "the CPU reads"; };
  auto problem = address_problem(board_.buffers(), Space::program, address, 1, action);
  if (problem && problem->kind != Kind::bad_address) board_.caller().report(std::move(*problem));
}

bool Traps::handle(std::uintptr_t address, ucontext_t& context) {
  const greg_t error = context.uc_mcontext.gregs[REG_ERR];
  if ((error & fetch_fault) != 0) return false;
  if (mappings_.is_register_page(address)) {
    Caller& caller = board_.caller();
    const x86::Outcome outcome = executor_.step(context, *this);
    // Another thread might protect a page meanwhile, for the program's handler to catch.
    if (outcome == x86::Outcome::done &&
        (caller.single_threaded() || !caller.host().catches_faults)) {
      run_ahead_.run(caller.pc(), context, board_.platform().busy());
    }
    if (outcome != x86::Outcome::unsupported) return outcome == x86::Outcome::done;
    caller.end_run(
        {.kind = Kind::unsupported,
         .message = fmt::format("this `{}` instruction cannot be simulated on register {:#05x}",
                                executor_.decode(caller.pc()).mnemonic, address % page_bytes),
         .fix = "access registers through a volatile pointer"});
  }

  const bool writes = (error & write_fault) != 0;
  const Located at = locate(address, 1);
  if (at.buffer == nullptr) {
    explain_crash(address, writes);
    return false;
  }
  GuardedPages& pages = at.buffer->pages();
  const Guard guard = pages.at(at.range.begin);
  if (guard == Guard::open || (guard == Guard::read_only && !writes)) {
    pages.restore(at.range.pages());  // another thread got here first
    return true;
  }
  const x86::Outcome outcome = executor_.step(context, *this);
  if (outcome != x86::Outcome::unsupported) return outcome == x86::Outcome::done;
  // The processor does it, once the page allows that.
  if (writes) {
    open_for_writing(at);
  } else if (!reads_stale(at, true)) {
    pages.allow_reads(at.range.pages());
  }
  return true;
}

}  // namespace presil::fpga
