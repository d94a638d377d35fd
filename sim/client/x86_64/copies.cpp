#include "sim/client/x86_64/copies.h"

#include <Zydis/Zydis.h>
#include <sys/mman.h>

#include <algorithm>

#include "sim/client/x86_64/instruction.h"
#include "util/native/page_allocator.h"

namespace presil::x86 {
namespace {

constexpr std::size_t slot_bytes = 16;  // an instruction and a return
constexpr std::size_t area_bytes = page_bytes + Copies::capacity * slot_bytes;
constexpr std::byte return_opcode{0xC3};

}  // namespace

Copies::Copies() : area_(static_cast<std::byte*>(allocate_pages(area_bytes))) {}

Copies::~Copies() { munmap(area_, area_bytes); }

const void* Copies::make(std::size_t slot, ZydisEncoderRequest request) {
  std::byte* const place = area_ + page_bytes + slot * slot_bytes;
  request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
  // The first pass finds the length, from whose end the second one's displacement counts.
  std::array<std::byte, slot_bytes> code{};
  ZyanUSize length = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (ZydisEncoderOperand& operand : request.operands) {
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
      operand.mem = {.base = ZYDIS_REGISTER_RIP,
                     .displacement = scratch() - (place + length),
                     .size = operand.mem.size};
    }
    length = code.size() - 1;
    if (!ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, code.data(), &length)))
      return nullptr;
  }
  code[length] = return_opcode;
  std::byte* page = place - reinterpret_cast<std::uintptr_t>(place) % page_bytes;
  if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  std::ranges::copy(code, place);
  return mprotect(page, page_bytes, PROT_READ | PROT_EXEC) == 0 ? place : nullptr;
}

}  // namespace presil::x86
