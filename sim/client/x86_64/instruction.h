// What presil knows of one instruction of the program.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace presil::x86 {

inline constexpr int no_register = -1;  // else an index into gregs
inline constexpr std::size_t page_bytes = 4096;
inline constexpr std::size_t widest_operand = 64;
inline constexpr std::uint8_t breakpoint = 0xCC;

struct Instruction {
  // How its access to memory is carried out.
  enum class Form { unsupported, copy, push, pop, movs, stos, lods };
  // How it is carried out between two traps. Only plain integer code is.
  enum class Step {
    stop,
    nothing,
    access,
    compute,
    lea,
    push,
    pop,
    leave,
    call,
    ret,
    jump,
    branch
  };

  std::uintptr_t pc = 0;
  std::array<std::uint8_t, 15> bytes{};
  std::size_t length = 0;
  const char* mnemonic = "";
  Form form = Form::unsupported;
  Step step = Step::stop;
  const void* copy = nullptr;  // of a branch: one that stores its condition

  // The memory operand. Of a call or a jump, the displacement is the target.
  int base = no_register;
  int index = no_register;
  std::uint64_t scale = 0;
  std::uint64_t displacement = 0;
  bool short_address = false;
  std::size_t operand_bytes = 0;
  bool reads = false;
  bool writes = false;

  bool repeats = false;
  bool atomic = false;
  bool uses_vectors = false;  // or x87
  bool masked = false;        // it may touch only some of the operand
  int mask_register = 0;      // k1 to k7, if bit i of it selects element i
  std::size_t element_bytes = 0;
  int bit_offset = no_register;  // of bt and its like, which can reach past the operand

  // What lea, push and pop name; in a copy that computes, what stands in for the stack pointer.
  int operand_register = no_register;

  [[nodiscard]] std::uintptr_t address(const gregset_t& registers) const {
    std::uint64_t sum = displacement;
    if (base != no_register) sum += registers[base];
    if (index != no_register) sum += registers[index] * scale;
    return short_address ? static_cast<std::uint32_t>(sum) : sum;
  }
};

}  // namespace presil::x86
