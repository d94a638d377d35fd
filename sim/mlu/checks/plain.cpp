// What checked kernel code calls before a plain load or store. The common cases end here in a few
// table look-ups; the rest go on to Checks::plain.
//
// A memory core runs checked code in an unchecked launch too, since it must not touch NRAM.
#include <cstring>

#include "models/mlu/core/entry.h"
#include "sim/mlu/checks/checks.h"

namespace presil::mlu {
namespace {

// Tells a plain access by its own place and its function's caller. The low bits are the place's.
[[gnu::always_inline]] inline std::uint64_t key_of(const void* place, const void* caller,
                                                   bool write) {
  return word(place) + (word(caller) << 32) + (write ? std::uint64_t{1} << 63 : 0);
}

struct Request {
  void* address;
  std::uint64_t bytes;
  PlainUse use;
  PlainRole role;
  const void* data;
  std::uint8_t* unwritten;
  UnwrittenOrigin origin;
};

bool is_all_zero(const std::uint8_t* mask, std::uint64_t bytes) {
  return std::all_of(mask, mask + bytes, [](std::uint8_t byte) { return byte == 0; });
}

// Whether a memory core's load gives junk of which the checks keep no record.
bool loads_unrecorded_junk(const Core& core, const void* address) {
  const Object* const object = core.machine().memory().find(word(address));
  if (!core.is_memory_core() || object == nullptr || !object->absent) return false;
  return !core.is_checked() || object->variable == nullptr;
}

[[gnu::noinline, clang::not_tail_called]] void* settle(const Request& request, const void* frame,
                                                       const void* caller) {
  const void* const place = static_cast<const void* const*>(frame)[1];
  const PlainUse use = request.use;
  const Access access{.operand = nullptr,
                      .region = {word(request.address), static_cast<std::int64_t>(request.bytes)},
                      .write = use >= PlainUse::store,
                      .atomic = use == PlainUse::atomic_load || use == PlainUse::atomic_store ||
                                use == PlainUse::update};
  const bool loads = !access.write || use == PlainUse::update;
  std::uint8_t* unwritten = request.unwritten;
  if (unwritten != nullptr && loads) {
    std::memset(unwritten, 0, request.bytes);
  } else if (unwritten != nullptr &&
             is_all_zero(unwritten, use == PlainUse::fill ? 1 : request.bytes)) {
    unwritten = nullptr;
  }

  return enter(frame, [&](Core& core) {
    // An unwritten address has been reported, and replaced by this one.
    if (request.address == core.machine().sink(0)) return request.address;
    void* target = core.redirect(access, request.role != PlainRole::machine_only);
    if (core.has_read_junk()) Checks::running.bytes = 0;
    if (core.is_checked() && target == request.address && request.bytes != 0 &&
        !Checks::running.checks->plain(
            core, {access, use, request.role, key_of(place, caller, access.write), request.data,
                   unwritten, request.origin})) {
      target = core.machine().sink(request.bytes);
    }
    if (loads && unwritten != nullptr && loads_unrecorded_junk(core, target)) {
      std::memset(unwritten, 0xff, request.bytes);
      core.result_origin = Unwritten::absent_origin;
    }
    return target;
  });
}

// Whether the access is to written bytes, or writes them, and has nothing to report. With `splits`
// it takes more, and calls other functions.
template <unsigned bytes, bool write, PlainRole role, bool splits>
[[gnu::always_inline]] inline bool is_settled(const void* address, std::uint64_t key) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const Checks::Running& running = Checks::running;
  // This runs for every plain access, so one comparison does for both ends: an address below the
  // range wraps around to a huge offset.
  if (at - running.begin >= running.bytes || at % bytes != 0) return false;
  const auto passes_watch = [&] {
    if constexpr (role == PlainRole::machine_only) {
      return !running.memory->find(at)->hidden;
    } else {
      return running.checks->races().repeat<bytes, splits>(at, key);
    }
  };
  Shadow& unwritten = running.checks->unwritten().shadow;
  Shadow::Leaf<bytes> state = unwritten.leaf<bytes>(at);
  if (state.value == Unwritten::present) return true;
  if (state.value == Unwritten::marks) return passes_watch();

  if (!write || state.value == 0 || state.value >= Shadow::mixed) return false;
  if (state.own == nullptr && !splits) return false;
  if ((state.value & Unwritten::watched) != 0 && !passes_watch()) return false;
  if (state.own == nullptr) state = unwritten.part<bytes>(at);
  state.set(state.value & Unwritten::marks);
  return true;
}

template <unsigned bytes, PlainRole role>
[[gnu::noinline]] PresilMluLoad load_slowly(void* address, const void* caller) {
  const std::uint64_t key = key_of(__builtin_return_address(0), caller, false);
  if (is_settled<bytes, false, role, true>(address, key)) return {address, 0};
  std::uint64_t unwritten = 0;
  void* const target = settle({address, bytes, PlainUse::load, role, nullptr,
                               reinterpret_cast<std::uint8_t*>(&unwritten), 0},
                              __builtin_frame_address(0), caller);
  return {target, unwritten};
}

template <unsigned bytes, PlainRole role>
[[gnu::noinline]] void* store_slowly(void* address, const void* caller, std::uint64_t value,
                                     std::uint64_t unwritten, UnwrittenOrigin origin) {
  const std::uint64_t key = key_of(__builtin_return_address(0), caller, true);
  if (unwritten == 0 && is_settled<bytes, true, role, true>(address, key)) return address;
  return settle({address, bytes, PlainUse::store, role, &value,
                 reinterpret_cast<std::uint8_t*>(&unwritten), origin},
                __builtin_frame_address(0), caller);
}

}  // namespace
}  // namespace presil::mlu

using namespace presil::mlu;

// The first try calls nothing, so it has no registers to save.
#define PRESIL_ACCESSES(prefix, bytes, role)                                                    \
  extern "C" PresilMluLoad prefix##load##bytes(void* address, const void* caller) {             \
    const std::uint64_t key = key_of(__builtin_return_address(0), caller, false);               \
    if (is_settled<bytes, false, role, false>(address, key)) return {address, 0};               \
    [[clang::musttail]] return load_slowly<bytes, role>(address, caller);                       \
  }                                                                                             \
  extern "C" void* prefix##store##bytes(void* address, const void* caller, std::uint64_t value, \
                                        std::uint64_t unwritten, UnwrittenOrigin origin) {      \
    const std::uint64_t key = key_of(__builtin_return_address(0), caller, true);                \
    if (unwritten == 0 && is_settled<bytes, true, role, false>(address, key)) return address;   \
    [[clang::musttail]] return store_slowly<bytes, role>(address, caller, value, unwritten,     \
                                                         origin);                               \
  }
#define PRESIL_ACCESSES_OF(bytes)                      \
  PRESIL_ACCESSES(presil_mlu_, bytes, PlainRole::both) \
  PRESIL_ACCESSES(presil_mlu_machine_, bytes, PlainRole::machine_only)
PRESIL_ACCESSES_OF(1)
PRESIL_ACCESSES_OF(2)
PRESIL_ACCESSES_OF(4)
PRESIL_ACCESSES_OF(8)

void* presil_mlu_access(void* address, const void* caller, std::uint64_t bytes, PlainUse use,
                        PlainRole role, const void* data, std::uint8_t* unwritten,
                        UnwrittenOrigin origin) {
  return settle({address, bytes, use, role, data, unwritten, origin}, __builtin_frame_address(0),
                caller);
}
