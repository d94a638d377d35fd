// What checked kernel code calls before a plain load or store. The common cases end here in a few
// table look-ups; the rest go on to Checks::plain.
#include "models/mlu/core/entry.h"
#include "sim/mlu_checks/checks.h"

namespace presil::mlu {
namespace {

// Tells a plain access by its own place and its function's caller. The low bits are the place's.
[[gnu::always_inline]] inline std::uint64_t key_of(const void* frame, bool write) {
  const auto* const own = static_cast<const std::uintptr_t*>(frame);
  const auto* const caller = reinterpret_cast<const std::uintptr_t*>(own[0]);
  return own[1] + (caller[1] << 32) + (write ? std::uint64_t{1} << 63 : 0);
}

// `data` is what a store will write: a value of up to 8 bytes, a byte to repeat, or an address.
[[gnu::noinline, clang::not_tail_called]] void* settle(void* address, std::uint64_t bytes,
                                                       PlainUse use, std::uint64_t data,
                                                       const void* frame) {
  const auto size = static_cast<std::int64_t>(bytes);
  const Access access{.operand = nullptr,
                      .region = {word(address), size},
                      .write = use >= PlainUse::store,
                      .atomic = use == PlainUse::atomic_load || use == PlainUse::atomic_store ||
                                use == PlainUse::update};
  Region stored{word(&data), size};
  if (use == PlainUse::fill) stored = {word(&data), 1, size, 0};
  if (use == PlainUse::copy_to) stored.begin = static_cast<std::int64_t>(data);
  const bool known = use == PlainUse::store || use == PlainUse::fill || use == PlainUse::copy_to;
  return enter(frame, [&](Core& core) {
    if (void* const instead = core.redirect(access)) {
      if (core.has_read_junk()) Checks::running.bytes = 0;
      return instead;
    }
    Checks::running.checks->plain(core, access, use, key_of(frame, access.write),
                                  known ? &stored : nullptr);
    return address;
  });
}

template <unsigned bytes, PlainUse use>
[[gnu::always_inline]] inline bool is_settled(std::uintptr_t at, const void* frame) {
  const Checks::Running& running = Checks::running;
  if (at - running.begin >= running.bytes || at % bytes != 0) return false;
  Shadow& unwritten = running.checks->unwritten().shadow;
  const Shadow::Value state = unwritten.get<bytes>(at);
  if (state == Unwritten::present) return true;
  if (use == PlainUse::load ? state != Unwritten::marks : state == 0 || state >= Shadow::mixed) {
    return false;
  }
  if ((state & Unwritten::watched) != 0 &&
      !running.checks->races().repeat<bytes>(at, key_of(frame, use == PlainUse::store))) {
    return false;
  }
  if (state > Unwritten::marks) unwritten.set<bytes>(at, state & Unwritten::marks);
  return true;
}

}  // namespace
}  // namespace presil::mlu

using namespace presil::mlu;

#define PRESIL_SIZED_ACCESSES(bytes)                                              \
  extern "C" void* presil_mlu_load##bytes(void* address, PlainUse use) {          \
    const void* const frame = __builtin_frame_address(0);                         \
    if (is_settled<bytes, PlainUse::load>(word(address), frame)) return address;  \
    return settle(address, bytes, use, 0, frame);                                 \
  }                                                                               \
  extern "C" void* presil_mlu_store##bytes(void* address, std::uint64_t value) {  \
    const void* const frame = __builtin_frame_address(0);                         \
    if (is_settled<bytes, PlainUse::store>(word(address), frame)) return address; \
    return settle(address, bytes, PlainUse::store, value, frame);                 \
  }
PRESIL_SIZED_ACCESSES(1)
PRESIL_SIZED_ACCESSES(2)
PRESIL_SIZED_ACCESSES(4)
PRESIL_SIZED_ACCESSES(8)

void* presil_mlu_access(void* address, std::uint64_t bytes, PlainUse use, std::uint64_t data) {
  return settle(address, bytes, use, data, __builtin_frame_address(0));
}
