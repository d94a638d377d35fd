// Completes an instruction that faulted, with its memory accesses sent to a Bus.
#pragma once

#include <ucontext.h>

#include <span>

#include "sim/client/x86_64/decoder.h"

namespace presil::x86 {

// No access crosses a page. Returning false makes the fault a real one.
class Bus {
 public:
  // `exact` is false where the instruction may ignore some of the bytes.
  virtual bool load(std::uintptr_t address, std::span<std::byte> bytes, bool exact) = 0;
  virtual bool store(std::uintptr_t address, std::span<const std::byte> bytes) = 0;

 protected:
  ~Bus() = default;
};

enum class Outcome { done, refused, unsupported };

// The bytes that a repeated string instruction has yet to write, and does not read. For any other
// instruction, none.
struct Filled {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};
Filled bytes_filled_by(const Instruction& instruction, const ucontext_t& context);

class Executor {
 public:
  // A repeated string instruction does up to a page, and leaves the rest for the processor.
  Outcome step(const Instruction& instruction, ucontext_t& context, Bus& bus);
  Outcome step(ucontext_t& context, Bus& bus) {
    return step(decode(context.uc_mcontext.gregs[REG_RIP]), context, bus);
  }

  // Valid until the next call.
  const Instruction& decode(std::uintptr_t pc) { return decoder_.decode(pc); }
  // Runs the copy of an integer instruction on the context's registers. Returns its scratch area.
  const std::byte* run_copy(const Instruction& instruction, ucontext_t& context);

 private:
  Outcome step_copy(const Instruction& instruction, ucontext_t& context, Bus& bus);

  Decoder decoder_;
};

}  // namespace presil::x86
