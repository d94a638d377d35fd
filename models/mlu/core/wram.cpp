#include "models/mlu/core/wram.h"

#include <fmt/core.h>

namespace presil::mlu {

using Word = Arguments::Word;

Word bank_count(const Core& core) {
  const bool old = core.machine().chip().generation() == Generation::mlu200;
  return old || core.assignment().wide_wram ? 64 : 16;
}

Word bank_stride(const Core& core) {
  return static_cast<Word>(core.machine().chip().wram_bytes) / bank_count(core);
}

void spread_over_banks(const Core& core, Region& in_wram, Region& other) {
  if (other.bytes % bank_count(core) != 0) return;
  const Word piece = other.bytes / bank_count(core);
  in_wram = {in_wram.begin, piece, bank_count(core), bank_stride(core)};
  other = {other.begin, piece, bank_count(core), piece};
}

Region in_banks(const Core& core, const Builtin& builtin, const char* operand,
                const Region& region) {
  const Object* const object = core.machine().memory().find(region.begin);
  if (object == nullptr || object->space != Space::wram) return region;
  const Word stride = bank_stride(core);
  const Word share = static_cast<Word>(object->bytes) / bank_count(core);
  const auto part = [&](auto of) {
    return Region{of(region.begin - word(object->begin)),
                  0,
                  region.count,
                  of(region.stride),
                  region.count1,
                  of(region.stride1)};
  };
  const Region banks = part([&](Word bytes) { return bytes / stride; });
  const Region places = part([&](Word bytes) { return bytes % stride; });
  // A variable that has all of WRAM has no gaps, so a segment may run on into the next bank.
  if (share == stride && object->holds(region.low(), region.high() - region.low())) return region;
  if (banks.low() < 0 || banks.high() >= bank_count(core) || places.low() < 0 ||
      places.high() + region.bytes > share) {
    throw FinalFinding(
        {.kind = Kind::out_of_bounds,
         .message = fmt::format(
             "the {} of {} covers bytes {}..{} of banks {}..{}, and '{}' has {} bytes in each "
             "of WRAM's {} banks",
             operand, builtin.name, places.low(), places.high() + region.bytes - 1, banks.low(),
             banks.high(), object->variable->name, share, bank_count(core)),
         .fix = fmt::format(
             "a plain copy gives each bank a {0}th of its bytes, so an offset into WRAM is "
             "a {0}th of what comes before{1}",
             bank_count(core),
             bank_count(core) == 64 ? "" : "; code for 64 banks needs --bang-wram-align64")});
  }
  return {word(object->begin) + banks.begin * share + places.begin,
          region.bytes,
          region.count,
          banks.stride * share + places.stride,
          region.count1,
          banks.stride1 * share + places.stride1};
}

}  // namespace presil::mlu
