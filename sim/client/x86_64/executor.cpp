#include "sim/client/x86_64/executor.h"

#include <cpuid.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstring>

extern "C" void presil_run_with(greg_t* registers, const void* code, void* xsave_area,
                                std::uint64_t features);

namespace presil::x86 {
namespace {

using Form = Instruction::Form;
using ByteMask = std::uint64_t;  // bit i: byte i of the operand

constexpr greg_t direction_flag = 1 << 10;
constexpr std::uint64_t vector_features = 0xE7;  // x87, SSE, AVX and AVX-512
constexpr int mask_feature = 5;
constexpr unsigned xsave_leaf = 0xD;
// In the XSAVE area.
constexpr std::size_t software_bytes_offset = 464;
constexpr std::size_t features_in_use_offset = 512;

ByteMask first_bytes(std::size_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

std::size_t left_in_page(std::uintptr_t address) { return page_bytes - address % page_bytes; }

// Calls visit(offset, count) for each run of selected bytes within a page, until one fails.
template <typename Visit>
bool each_run(std::uintptr_t address, ByteMask mask, Visit visit) {
  while (mask != 0) {
    const std::size_t offset = std::countr_zero(mask);
    const std::size_t count =
        std::min<std::size_t>(std::countr_one(mask >> offset), left_in_page(address + offset));
    if (!visit(offset, count)) return false;
    mask &= ~first_bytes(offset + count);
  }
  return true;
}

bool load(Bus& bus, std::uintptr_t address, void* to, ByteMask mask, bool exact = true) {
  return each_run(address, mask, [&](std::size_t offset, std::size_t count) {
    return bus.load(address + offset, {static_cast<std::byte*>(to) + offset, count}, exact);
  });
}

bool store(Bus& bus, std::uintptr_t address, const void* from, ByteMask mask) {
  return each_run(address, mask, [&](std::size_t offset, std::size_t count) {
    return bus.store(address + offset, {static_cast<const std::byte*>(from) + offset, count});
  });
}

// The state that the kernel saved with XSAVE, or 0 if it did not.
std::uint64_t saved_features(const ucontext_t& context) {
  _fpx_sw_bytes software;
  std::memcpy(&software,
              reinterpret_cast<const char*>(context.uc_mcontext.fpregs) + software_bytes_offset,
              sizeof software);
  return software.magic1 == FP_XSTATE_MAGIC1 ? software.xstate_bv & vector_features : 0;
}

ByteMask bytes_selected(const Instruction& instruction, const ucontext_t& context) {
  static constinit unsigned masks_offset = 0;  // in the XSAVE area
  if (masks_offset == 0) {
    unsigned unused = 0;
    __get_cpuid_count(xsave_leaf, mask_feature, &unused, &masks_offset, &unused, &unused);
  }
  const auto word_at = [&](std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(context.uc_mcontext.fpregs) + offset,
                sizeof word);
    return word;
  };
  const bool in_use = (word_at(features_in_use_offset) >> mask_feature & 1) != 0;
  const std::uint64_t elements =
      in_use ? word_at(masks_offset + sizeof(std::uint64_t) * instruction.mask_register) : 0;
  ByteMask mask = 0;
  for (std::size_t i = 0; i < instruction.operand_bytes; ++i) {
    mask |= (elements >> (i / instruction.element_bytes) & 1) << i;
  }
  return mask;
}

Outcome step_stack(const Instruction& instruction, gregset_t& registers, Bus& bus) {
  const bool push = instruction.form == Form::push;
  const std::uintptr_t top = registers[REG_RSP] - (push ? 8 : 0);
  const std::uintptr_t other = instruction.address(registers);
  std::uint64_t value = 0;
  if (!load(bus, push ? other : top, &value, 0xFF) ||
      !store(bus, push ? top : other, &value, 0xFF)) {
    return Outcome::refused;
  }
  registers[REG_RSP] += push ? -8 : 8;
  registers[REG_RIP] += static_cast<greg_t>(instruction.length);
  return Outcome::done;
}

Outcome step_string(const Instruction& instruction, gregset_t& registers, Bus& bus) {
  const std::size_t size = instruction.operand_bytes;
  const bool loads = instruction.form != Form::stos;
  const bool stores = instruction.form != Form::lods;
  const bool backwards = (registers[REG_EFL] & direction_flag) != 0;
  const std::uintptr_t from = registers[REG_RSI];
  const std::uintptr_t to = registers[REG_RDI];

  std::size_t count = 0;  // elements that go as one block
  if (instruction.repeats && stores && !backwards) {
    std::size_t reach = left_in_page(to);
    if (loads) reach = std::min({reach, left_in_page(from), to - from});
    count = std::min<std::size_t>(registers[REG_RCX], reach / size);
  }
  std::array<std::byte, page_bytes> block;
  for (std::size_t i = 0; !loads && i < std::max<std::size_t>(count, 1); ++i) {
    std::memcpy(&block[i * size], &registers[REG_RAX], size);
  }
  if (count > 0) {
    const std::span bytes(block.data(), count * size);
    if ((loads && !bus.load(from, bytes, true)) || !bus.store(to, bytes)) return Outcome::refused;
  } else {
    count = 1;
    if ((loads && !load(bus, from, block.data(), first_bytes(size))) ||
        (stores && !store(bus, to, block.data(), first_bytes(size)))) {
      return Outcome::refused;
    }
  }
  if (!stores) {
    if (size == 4) registers[REG_RAX] = 0;
    std::memcpy(&registers[REG_RAX], block.data(), size);
  }
  const auto advance = static_cast<greg_t>(backwards ? -size : count * size);
  if (loads) registers[REG_RSI] += advance;
  if (stores) registers[REG_RDI] += advance;
  if (instruction.repeats) registers[REG_RCX] -= static_cast<greg_t>(count);
  if (!instruction.repeats || registers[REG_RCX] == 0) {
    registers[REG_RIP] += static_cast<greg_t>(instruction.length);
  }
  return Outcome::done;
}

}  // namespace

Filled bytes_filled_by(const Instruction& instruction, const ucontext_t& context) {
  const gregset_t& registers = context.uc_mcontext.gregs;
  const bool copies = instruction.form == Form::movs;
  const bool backwards = (registers[REG_EFL] & direction_flag) != 0;
  if (!instruction.repeats || backwards || (!copies && instruction.form != Form::stos)) return {};
  const std::uintptr_t to = registers[REG_RDI];
  const std::uintptr_t from = registers[REG_RSI];
  const std::uintptr_t bytes = registers[REG_RCX] * instruction.operand_bytes;
  const bool reads_them = copies && from < to + bytes && to < from + bytes;
  return reads_them ? Filled{} : Filled{to, to + bytes};
}

Outcome Executor::step_copy(const Instruction& instruction, ucontext_t& context, Bus& bus) {
  gregset_t& registers = context.uc_mcontext.gregs;
  const std::size_t size = instruction.operand_bytes;
  const std::uint64_t features = instruction.uses_vectors ? saved_features(context) : 0;
  if ((instruction.uses_vectors && features == 0) ||
      (instruction.bit_offset != no_register &&
       (registers[instruction.bit_offset] & first_bytes(8 * size)) >= 8 * size)) {
    return Outcome::unsupported;
  }
  const auto run = [&] {
    presil_run_with(registers, instruction.copy, context.uc_mcontext.fpregs, features);
  };
  const std::uintptr_t address = instruction.address(registers);
  std::byte* operand = decoder_.scratch();
  ByteMask mask = first_bytes(size);
  if (instruction.reads) {
    const bool known = instruction.mask_register != 0;
    if (known) mask = bytes_selected(instruction, context);
    if (!load(bus, address, operand, mask, known || !instruction.masked)) return Outcome::refused;
  }
  if (instruction.masked && instruction.writes) {
    // The bytes that it stores are those that come out the same over two backgrounds.
    std::array<std::byte, widest_operand> first;
    std::memset(operand, 0x00, size);
    run();
    std::memcpy(first.data(), operand, size);
    std::memset(operand, 0xFF, size);
    run();
    for (std::size_t i = 0; i < size; ++i)
      mask ^= static_cast<ByteMask>(first[i] != operand[i]) << i;
  } else {
    run();
  }
  if (instruction.writes && !store(bus, address, operand, mask)) return Outcome::refused;
  registers[REG_RIP] += static_cast<greg_t>(instruction.length);
  return Outcome::done;
}

Outcome Executor::step(const Instruction& instruction, ucontext_t& context, Bus& bus) {
  gregset_t& registers = context.uc_mcontext.gregs;
  switch (instruction.form) {
    case Form::copy:
      return step_copy(instruction, context, bus);
    case Form::push:
    case Form::pop:
      return step_stack(instruction, registers, bus);
    case Form::movs:
    case Form::stos:
    case Form::lods:
      return step_string(instruction, registers, bus);
    case Form::unsupported:
      break;
  }
  return Outcome::unsupported;
}

const std::byte* Executor::run_copy(const Instruction& instruction, ucontext_t& context) {
  presil_run_with(context.uc_mcontext.gregs, instruction.copy, nullptr, 0);
  return decoder_.scratch();
}

}  // namespace presil::x86
