#include "sim/client/x86_64/run_ahead.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace presil::x86 {
namespace {

using Step = Instruction::Step;

constexpr std::uint64_t traps_before_trying = 16;  // decoding costs more than a few traps
constexpr int max_misses = 4;
constexpr std::uint64_t traps_between_retries = 1024;
constexpr int max_steps = 64;     // from one access to the next
constexpr int max_accesses = 64;  // signals and other threads wait meanwhile

constexpr std::uintptr_t red_zone_bytes = 128;
constexpr std::uintptr_t handler_bytes = 64 << 10;  // the signal's frame, and the handler's
constexpr greg_t trap_flag = 1 << 8;

// A debugger's watchpoints and steps must happen in the program's own code.
bool is_debugged() {
  const int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return true;
  std::array<char, 1024> status{};
  const bool has_read = read(fd, status.data(), status.size() - 1) > 0;
  close(fd);
  return !has_read || std::strstr(status.data(), "TracerPid:\t0\n") == nullptr;
}

// Calls and returns would then have to be the processor's.
bool has_shadow_stack() {
  std::uint64_t pointer = 0;
  __asm__ volatile("rdsspq %0" : "+r"(pointer));
  return pointer != 0;
}

// As one access, for the program's other threads. It may be one of a sanitizer's own.
[[clang::no_sanitize("address")]] void move(void* to, const void* from, std::size_t bytes) {
  switch (bytes) {
    case 8:
      std::memcpy(to, from, 8);
      break;
    case 4:
      std::memcpy(to, from, 4);
      break;
    case 2:
      std::memcpy(to, from, 2);
      break;
    case 1:
      std::memcpy(to, from, 1);
      break;
    default:
      std::memcpy(to, from, bytes);
      break;
  }
}

void* pointer(std::uintptr_t address) { return reinterpret_cast<void*>(address); }

}  // namespace

bool RunAhead::load(std::uintptr_t address, std::span<std::byte> bytes, bool /*exact*/) {
  move(bytes.data(), pointer(address), bytes.size());
  return true;
}

bool RunAhead::store(std::uintptr_t address, std::span<const std::byte> bytes) {
  move(pointer(address), bytes.data(), bytes.size());
  return true;
}

void RunAhead::forget_pages() {
  pages_[0] = {code_page_, false};
  pages_checked_ = 1;
  has_board_pages_ = false;
}

// The kernel says whether the access would fault.
bool RunAhead::is_plain_memory(std::uintptr_t address, std::size_t bytes, bool writes) {
  const std::uintptr_t number = address / page_bytes;
  const bool crosses_page = (address + bytes - 1) / page_bytes != number;
  const bool is_handlers =
      address < signal_frame_end_ && address + handler_bytes >= signal_frame_end_;
  if (crosses_page || is_handlers) return false;
  const auto is_it = [&](Page page) { return page.number == number && page.writable >= writes; };
  if (std::ranges::any_of(std::span(pages_).first(std::min(pages_checked_, pages_.size())), is_it))
    return true;
  // A driver may keep the values for its registers in a device buffer.
  const Device::Owner owner = device_.owner_of(address);
  const bool reads_board = owner == Device::Owner::idle_board && !writes;
  if ((owner != Device::Owner::program && !reads_board) ||
      madvise(pointer(number * page_bytes), page_bytes,
              writes ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) != 0) {
    return false;
  }
  pages_[pages_checked_++ % pages_.size()] = {number, writes};
  has_board_pages_ |= reads_board;
  return true;
}

bool RunAhead::push(gregset_t& registers, greg_t value) {
  if (!is_plain_memory(registers[REG_RSP] - 8, 8, true)) return false;
  registers[REG_RSP] -= 8;
  move(pointer(registers[REG_RSP]), &value, 8);
  return true;
}

bool RunAhead::pop(gregset_t& registers, std::uintptr_t top, int into) {
  if (!is_plain_memory(top, 8, false)) return false;
  registers[REG_RSP] = static_cast<greg_t>(top) + 8;
  move(&registers[into], pointer(top), 8);
  return true;
}

RunAhead::Stepped RunAhead::access(const Instruction& instruction, ucontext_t& context) {
  const std::uintptr_t address = instruction.address(context.uc_mcontext.gregs);
  const std::size_t bytes = instruction.operand_bytes;
  if (is_plain_memory(address, bytes, instruction.writes)) {
    return executor_.step(instruction, context, *this) == Outcome::done ? Stepped::plain
                                                                        : Stepped::no;
  }
  if (device_.owner_of(address) != Device::Owner::registers ||
      address % page_bytes + bytes > page_bytes) {
    return Stepped::no;
  }
  device_.begin_access(instruction.pc);
  const std::uint64_t changes = device_.protection_changes();
  const Outcome outcome = executor_.step(instruction, context, device_);
  if (has_board_pages_ && device_.protection_changes() != changes) forget_pages();
  return outcome == Outcome::done ? Stepped::access : Stepped::no;
}

RunAhead::Stepped RunAhead::step(ucontext_t& context) {
  gregset_t& registers = context.uc_mcontext.gregs;
  const std::uintptr_t pc = registers[REG_RIP];
  for (const std::uintptr_t byte : {pc, pc + sizeof Instruction::bytes - 1}) {
    if (byte / page_bytes == code_page_) continue;
    if (!is_plain_memory(byte, 1, false)) return Stepped::no;
    code_page_ = byte / page_bytes;
  }
  if (*static_cast<const std::uint8_t*>(pointer(pc)) == breakpoint) return Stepped::no;
  const Instruction& instruction = executor_.decode(pc);
  const int named = instruction.operand_register;
  greg_t next = registers[REG_RIP] + static_cast<greg_t>(instruction.length);
  const auto target = static_cast<greg_t>(instruction.displacement);
  switch (instruction.step) {
    case Step::stop:
      return Stepped::no;
    case Step::access:
      return access(instruction, context);
    case Step::nothing:
      break;
    case Step::compute:
      if (named != no_register) std::swap(registers[named], registers[REG_RSP]);
      executor_.run_copy(instruction, context);
      if (named != no_register) std::swap(registers[named], registers[REG_RSP]);
      break;
    case Step::lea:
      registers[named] = static_cast<greg_t>(instruction.address(registers));
      break;
    case Step::push:
      if (!push(registers, registers[named])) return Stepped::no;
      break;
    case Step::pop:
      if (!pop(registers, registers[REG_RSP], named)) return Stepped::no;
      break;
    case Step::leave:
      if (!pop(registers, registers[REG_RBP], REG_RBP)) return Stepped::no;
      break;
    case Step::call:
      if (!push(registers, next)) return Stepped::no;
      next = target;
      break;
    case Step::ret:
      return pop(registers, registers[REG_RSP], REG_RIP) ? Stepped::plain : Stepped::no;
    case Step::jump:
      next = target;
      break;
    case Step::branch:
      if (*executor_.run_copy(instruction, context) != std::byte{0}) next = target;
      break;
  }
  registers[REG_RIP] = next;
  return Stepped::plain;
}

bool RunAhead::is_worth_trying(Site& site, bool at_once) {
  if (++site.traps < traps_before_trying && !at_once) return false;
  if (!std::exchange(site.tried, true)) debugged_ = is_debugged() || has_shadow_stack();
  return !debugged_ && (site.misses < max_misses || site.traps % traps_between_retries == 0);
}

void RunAhead::run(std::uintptr_t trapped, ucontext_t& context, bool at_once) {
  const gregset_t& registers = context.uc_mcontext.gregs;
  Site& site = sites_[trapped];
  if (!is_worth_trying(site, at_once) || (registers[REG_EFL] & trap_flag) != 0) return;
  signal_frame_end_ = registers[REG_RSP] - red_zone_bytes;
  code_page_ = trapped / page_bytes;
  forget_pages();
  int accesses = 0;
  for (int steps = 0; steps < max_steps && accesses < max_accesses; ++steps) {
    const Stepped stepped = step(context);
    if (stepped == Stepped::no) break;
    if (stepped == Stepped::access) {
      ++accesses;
      steps = 0;
    }
  }
  site.misses = accesses == 0 ? std::min(site.misses + 1, max_misses) : 0;
}

}  // namespace presil::x86
