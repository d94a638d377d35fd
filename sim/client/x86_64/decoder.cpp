#include "sim/client/x86_64/decoder.h"

#include <Zydis/Zydis.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "util/native/mapped_file.h"

namespace presil::x86 {
namespace {

using Form = Instruction::Form;
using Step = Instruction::Step;
using Operands = std::span<const ZydisDecodedOperand>;

int index_of(ZydisRegister reg) {
  static constexpr std::array order{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return no_register;
  return order[whole - ZYDIS_REGISTER_RAX];
}

// A debugger's breakpoint hides the first byte, which the mapped file still has.
std::uint8_t byte_in_file(std::uintptr_t address) {
  std::uint8_t byte = breakpoint;
  const std::optional<MappedFile> file = file_mapped_at(getpid(), address);
  const int fd = file ? open(file->path.data(), O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0) return byte;
  if (pread(fd, &byte, 1, static_cast<off_t>(file->file_offset)) != 1) byte = breakpoint;
  close(fd);
  return byte;
}

Form form_of(const ZydisDecodedInstruction& decoded, Operands operands) {
  if (decoded.meta.category == ZYDIS_CATEGORY_STRINGOP) {
    if (decoded.address_width != 64) return Form::unsupported;
    switch (decoded.opcode & ~1U) {
      case 0xA4:
        return Form::movs;
      case 0xAA:
        return Form::stos;
      case 0xAC:
        return Form::lods;
      default:
        return Form::unsupported;
    }
  }
  if (decoded.operand_width == 64 && operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) {
    if (decoded.mnemonic == ZYDIS_MNEMONIC_PUSH) return Form::push;
    if (decoded.mnemonic == ZYDIS_MNEMONIC_POP) return Form::pop;
  }
  // The copy runs on another stack at another address.
  const auto moves = [](const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER &&
           (operand.reg.value == ZYDIS_REGISTER_RIP || index_of(operand.reg.value) == REG_RSP);
  };
  const auto memory =
      std::ranges::count(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  return memory == 1 && std::ranges::none_of(operands, moves) ? Form::copy : Form::unsupported;
}

void describe_operand(Instruction& out, const ZydisDecodedInstruction& decoded,
                      const ZydisDecodedOperand& operand) {
  out.base = index_of(operand.mem.base);
  out.index = index_of(operand.mem.index);
  out.scale = operand.mem.scale;
  out.displacement = operand.mem.disp.value;
  if (operand.mem.base == ZYDIS_REGISTER_RIP) out.displacement += out.pc + out.length;
  out.short_address = decoded.address_width == 32;
  out.operand_bytes = operand.size / 8;
  out.reads = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
  out.writes = (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
  out.element_bytes = operand.element_size / 8;

  const ZydisRegister mask = decoded.avx.mask.reg;
  const bool by_register = mask > ZYDIS_REGISTER_K0 && mask <= ZYDIS_REGISTER_K7;
  out.masked = by_register || std::strstr(out.mnemonic, "maskmov") != nullptr;
  if (out.masked && out.writes) out.reads = false;
  // Only where a masked-off element cannot fault is it known to be unused.
  const ZydisExceptionClass exceptions = decoded.meta.exception_class;
  const bool by_element =
      exceptions == ZYDIS_EXCEPTION_CLASS_E1 || exceptions == ZYDIS_EXCEPTION_CLASS_E2 ||
      exceptions == ZYDIS_EXCEPTION_CLASS_E4 || exceptions == ZYDIS_EXCEPTION_CLASS_E5 ||
      exceptions == ZYDIS_EXCEPTION_CLASS_E11;
  if (by_register && by_element && decoded.avx.broadcast.mode == ZYDIS_BROADCAST_MODE_INVALID &&
      decoded.meta.category != ZYDIS_CATEGORY_EXPAND) {
    out.mask_register = mask - ZYDIS_REGISTER_K0;
  }
  if (operand.mem.type != ZYDIS_MEMOP_TYPE_MEM || operand.mem.segment == ZYDIS_REGISTER_FS ||
      operand.mem.segment == ZYDIS_REGISTER_GS || out.operand_bytes > widest_operand) {
    out.form = Form::unsupported;
  }
}

bool is_vector(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
  return index_of(operand.reg.value) == no_register && operand.reg.value != ZYDIS_REGISTER_RIP &&
         ZydisRegisterGetClass(operand.reg.value) != ZYDIS_REGCLASS_FLAGS;
}

bool is_stack_pointer(const ZydisEncoderOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && index_of(operand.reg.value) == REG_RSP;
}

// Nothing that can fault by itself, or is atomic, or has another operand in memory.
bool is_plain_arithmetic(const ZydisDecodedInstruction& decoded) {
  constexpr std::array categories{ZYDIS_CATEGORY_DATAXFER, ZYDIS_CATEGORY_BINARY,
                                  ZYDIS_CATEGORY_LOGICAL,  ZYDIS_CATEGORY_SHIFT,
                                  ZYDIS_CATEGORY_ROTATE,   ZYDIS_CATEGORY_CMOV,
                                  ZYDIS_CATEGORY_SETCC,    ZYDIS_CATEGORY_CONVERT};
  constexpr std::array exceptions{ZYDIS_MNEMONIC_DIV, ZYDIS_MNEMONIC_IDIV, ZYDIS_MNEMONIC_XCHG,
                                  ZYDIS_MNEMONIC_MOVNTI};
  return std::ranges::count(categories, decoded.meta.category) != 0 &&
         std::ranges::count(exceptions, decoded.mnemonic) == 0 &&
         (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) == 0;
}

// The copy runs on another stack, so a register that it does not name takes the pointer's place.
Step plan_arithmetic(Instruction& out, ZydisEncoderRequest& request) {
  const auto operands = std::span(request.operands).first(request.operand_count);
  const auto is_r11 = [](const auto& it) { return index_of(it.reg.value) == REG_R11; };
  for (ZydisEncoderOperand& operand : operands) {
    if (!is_stack_pointer(operand)) continue;
    if (operand.reg.value != ZYDIS_REGISTER_RSP || std::ranges::any_of(operands, is_r11)) {
      return Step::stop;
    }
    operand.reg.value = ZYDIS_REGISTER_R11;
    out.operand_register = REG_R11;
  }
  return Step::compute;
}

// The copy is the setcc with the same condition.
Step plan_branch(const ZydisDecodedInstruction& decoded, ZydisEncoderRequest& request) {
  constexpr std::array setters{
      ZYDIS_MNEMONIC_SETO, ZYDIS_MNEMONIC_SETNO, ZYDIS_MNEMONIC_SETB,  ZYDIS_MNEMONIC_SETNB,
      ZYDIS_MNEMONIC_SETZ, ZYDIS_MNEMONIC_SETNZ, ZYDIS_MNEMONIC_SETBE, ZYDIS_MNEMONIC_SETNBE,
      ZYDIS_MNEMONIC_SETS, ZYDIS_MNEMONIC_SETNS, ZYDIS_MNEMONIC_SETP,  ZYDIS_MNEMONIC_SETNP,
      ZYDIS_MNEMONIC_SETL, ZYDIS_MNEMONIC_SETNL, ZYDIS_MNEMONIC_SETLE, ZYDIS_MNEMONIC_SETNLE};
  if (decoded.opcode >> 4 != (decoded.opcode_map == ZYDIS_OPCODE_MAP_0F ? 8 : 7)) return Step::stop;
  request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
             .mnemonic = setters[decoded.opcode & 15],
             .operand_count = 1,
             .operands = {{.type = ZYDIS_OPERAND_TYPE_MEMORY, .mem = {.size = 1}}}};
  return Step::branch;
}

Step plan_step(Instruction& out, const ZydisDecodedInstruction& decoded, Operands operands,
               ZydisEncoderRequest& request) {
  const ZydisInstructionCategory category = decoded.meta.category;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP || decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64) {
    return Step::nothing;
  }
  if (operands.empty() || out.uses_vectors) return Step::stop;
  if (is_plain_arithmetic(decoded)) {
    if (std::ranges::count(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type) != 0)
      return out.form == Form::copy ? Step::access : Step::stop;
    return plan_arithmetic(out, request);
  }
  if ((decoded.attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) != 0) return Step::stop;
  if (operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[0].imm.is_relative != 0) {
    out.displacement = out.pc + out.length + operands[0].imm.value.u;
    if (category == ZYDIS_CATEGORY_COND_BR) return plan_branch(decoded, request);
    if (decoded.mnemonic == ZYDIS_MNEMONIC_CALL) return Step::call;
    return decoded.mnemonic == ZYDIS_MNEMONIC_JMP ? Step::jump : Step::stop;
  }
  if (decoded.mnemonic == ZYDIS_MNEMONIC_RET && decoded.opcode == 0xC3) return Step::ret;
  if (decoded.mnemonic == ZYDIS_MNEMONIC_LEAVE) return Step::leave;
  if (operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER) return Step::stop;
  out.operand_register = index_of(operands[0].reg.value);
  if (decoded.mnemonic == ZYDIS_MNEMONIC_LEA && operands[1].mem.base != ZYDIS_REGISTER_EIP) {
    out.short_address |= decoded.operand_width == 32;
    return Step::lea;
  }
  if (decoded.mnemonic == ZYDIS_MNEMONIC_PUSH) return Step::push;
  return decoded.mnemonic == ZYDIS_MNEMONIC_POP ? Step::pop : Step::stop;
}

}  // namespace

const Instruction& Decoder::decode(std::uintptr_t pc) {
  const auto* code = reinterpret_cast<const std::uint8_t*>(pc);
  if (slots_used_ == Copies::capacity) {
    cache_.clear();
    slots_used_ = 0;
  }
  Instruction& out = cache_[pc];
  if (out.pc == pc && std::equal(code, code + out.length, out.bytes.begin())) return out;

  const std::size_t slot = slots_used_++;
  out = {};
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> all;
  // The next page is read only if the instruction reaches into it.
  ZyanStatus status = ZYDIS_STATUS_NO_MORE_DATA;
  for (std::size_t length = std::min(out.bytes.size(), page_bytes - pc % page_bytes);
       status == ZYDIS_STATUS_NO_MORE_DATA && length <= out.bytes.size(); ++length) {
    std::copy_n(code, length, out.bytes.begin());
    if (out.bytes[0] == breakpoint) out.bytes[0] = byte_in_file(pc);
    status = ZydisDecoderDecodeFull(&decoder, out.bytes.data(), length, &decoded, all.data());
  }
  if (!ZYAN_SUCCESS(status)) return out;

  const Operands operands = std::span(all).first(decoded.operand_count);
  const auto memory =
      std::ranges::find(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type);
  out.pc = pc;
  out.length = decoded.length;
  out.mnemonic = ZydisMnemonicGetString(decoded.mnemonic);
  if (memory != operands.end()) {
    out.form = form_of(decoded, operands);
    describe_operand(out, decoded, *memory);
  }
  out.repeats = (decoded.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
  out.atomic =
      (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 || decoded.mnemonic == ZYDIS_MNEMONIC_XCHG;
  out.uses_vectors = std::ranges::any_of(operands, is_vector);
  if (std::strncmp(out.mnemonic, "bt", 2) == 0 && all[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
    out.bit_offset = index_of(all[1].reg.value);
  }
  ZydisEncoderRequest request{};
  const bool encodes = ZYAN_SUCCESS(ZydisEncoderDecodedInstructionToEncoderRequest(
      &decoded, operands.data(), decoded.operand_count_visible, &request));
  const bool names_memory = std::ranges::count(request.operands, ZYDIS_OPERAND_TYPE_MEMORY,
                                               &ZydisEncoderOperand::type) != 0;
  if (out.form == Form::copy && !names_memory) out.form = Form::unsupported;
  out.step = plan_step(out, decoded, operands, request);
  if (out.step == Step::nothing) out.form = Form::unsupported;
  if (out.form == Form::copy || out.step == Step::compute || out.step == Step::branch) {
    out.copy = encodes ? copies_.make(slot, request) : nullptr;
    if (out.copy == nullptr) {
      out.form = Form::unsupported;
      out.step = Step::stop;
    }
  }
  return out;
}

}  // namespace presil::x86
