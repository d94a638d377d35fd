// What checked kernel code calls before a plain load or store. The common cases end here in a few
// table look-ups; the rest go on to Checks::plain.
#include "models/mlu/core/entry.h"
#include "sim/mlu/checks/checks.h"

namespace presil::mlu {
namespace {

// Tells a plain access by its own place and its function's caller. The low bits are the place's.
[[gnu::always_inline]] inline std::uint64_t key_of(const void* place, const void* caller,
                                                   bool write) {
  return word(place) + (word(caller) << 32) + (write ? std::uint64_t{1} << 63 : 0);
}

// `data` is what a store will write: a value of up to 8 bytes, a byte to repeat, or an address.
[[gnu::noinline, clang::not_tail_called]] void* settle(void* address, std::uint64_t bytes,
                                                       PlainUse use, std::uint64_t data,
                                                       const void* frame, const void* caller) {
  const void* const place = static_cast<const void* const*>(frame)[1];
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
    Checks::running.checks->plain(core, access, use, key_of(place, caller, access.write),
                                  known ? &stored : nullptr);
    return address;
  });
}

template <unsigned bytes, bool write, bool splits>
[[gnu::always_inline]] inline bool is_settled(const void* address, std::uint64_t key) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const Checks::Running& running = Checks::running;
  // This runs for every plain access, so one comparison does for both ends: an address below the
  // range wraps around to a huge offset.
  if (at - running.begin >= running.bytes || at % bytes != 0) return false;
  Shadow& unwritten = running.checks->unwritten().shadow;
  Shadow::Leaf<bytes> state = unwritten.leaf<bytes>(at);
  if (state.value == Unwritten::present) return true;
  if (state.value == Unwritten::marks)
    return running.checks->races().repeat<bytes, splits>(at, key);

  if (!write || state.value == 0 || state.value >= Shadow::mixed) return false;
  if (state.own == nullptr && !splits) return false;
  if ((state.value & Unwritten::watched) != 0 &&
      !running.checks->races().repeat<bytes, splits>(at, key)) {
    return false;
  }
  if (state.own == nullptr) state = unwritten.part<bytes>(at);
  state.set(state.value & Unwritten::marks);
  return true;
}

// `word` is a load's use, or a store's value.
template <unsigned bytes, bool write>
[[gnu::noinline]] void* second_try(void* address, const void* caller, std::uint64_t word) {
  const std::uint64_t key = key_of(__builtin_return_address(0), caller, write);
  if (is_settled<bytes, write, true>(address, key)) return address;
  return settle(address, bytes, write ? PlainUse::store : static_cast<PlainUse>(word), word,
                __builtin_frame_address(0), caller);
}

}  // namespace
}  // namespace presil::mlu

using namespace presil::mlu;

// The first try calls nothing, so it has no registers to save.
#define PRESIL_ACCESS(name, bytes, write)                                         \
  extern "C" void* presil_mlu_##name##bytes(void* address, const void* caller,    \
                                            std::uint64_t word) {                 \
    const std::uint64_t key = key_of(__builtin_return_address(0), caller, write); \
    if (is_settled<bytes, write, false>(address, key)) return address;            \
    [[clang::musttail]] return second_try<bytes, write>(address, caller, word);   \
  }
PRESIL_ACCESS(load, 1, false)
PRESIL_ACCESS(load, 2, false)
PRESIL_ACCESS(load, 4, false)
PRESIL_ACCESS(load, 8, false)
PRESIL_ACCESS(store, 1, true)
PRESIL_ACCESS(store, 2, true)
PRESIL_ACCESS(store, 4, true)
PRESIL_ACCESS(store, 8, true)

void* presil_mlu_access(void* address, const void* caller, std::uint64_t bytes, PlainUse use,
                        std::uint64_t data) {
  return settle(address, bytes, use, data, __builtin_frame_address(0), caller);
}
