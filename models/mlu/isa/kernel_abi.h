// What compiled device code and the simulator agree on. The compiler's IR pass writes these
// structures into each object file, and reads CoreState by offset.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace presil::mlu {

// Raise this with any change to this file.
inline constexpr std::uint64_t abi_revision = 4;

enum class Space : std::uint64_t { gdram, nram, sram, wram, ldram, stack };
inline constexpr std::array<std::string_view, 6> space_names{"GDRAM", "NRAM",  "SRAM",
                                                             "WRAM",  "LDRAM", "stack"};
constexpr std::string_view name_of(Space space) {
  return space_names.at(static_cast<std::size_t>(space));
}

// Bytes of NRAM, SRAM and WRAM, indexed by Space.
using Footprint = std::array<std::uint64_t, 4>;
inline constexpr std::array on_chip_spaces{Space::nram, Space::sram, Space::wram};

// BANG C's built-in variables.
template <typename T>
struct Identity {
  T task_id, task_x, task_y, task_z;
  T task_dim, dim_x, dim_y, dim_z;
  T core_id, core_dim, cluster_id, cluster_dim;
};
inline constexpr Identity<std::string_view> identity_names{
    "taskId",   "taskIdX",  "taskIdY", "taskIdZ", "taskDim",   "taskDimX",
    "taskDimY", "taskDimZ", "coreId",  "coreDim", "clusterId", "clusterDim"};
inline constexpr int memory_core_id = 0x80;

// Each object starts a granule of address space. A table gives, for each granule, how many bytes
// from its start are valid, so a bounds check is one load and one comparison.
inline constexpr unsigned granule_bits = 20;
inline constexpr std::uint64_t granule_count = std::uint64_t{1} << (47 - granule_bits);

// What a plain access is for. Those from `store` on write.
enum class PlainUse : std::uint64_t {
  load,
  load_parts,  // some of its bytes may be a struct's padding, or unused members
  copy_from,   // what it reads is only written elsewhere
  atomic_load,
  store,    // `data` is the value
  fill,     // `data` is the byte
  copy_to,  // `data` is the source's address
  other_store,
  atomic_store,
  update,  // an atomic read and write
};

struct CoreState {
  std::int64_t budget = 0;     // scalar steps left; the core calls presil_mlu_poll at 0
  std::int64_t accesses = 0;   // scalar loads and stores off the stack, since the last builtin
  std::int64_t far_loads = 0;  // those of them that load from DRAM
  std::uintptr_t dram_begin = 0;
  std::uintptr_t dram_bytes = 0;
  const std::uint32_t* load_limits = nullptr;
  const std::uint32_t* store_limits = nullptr;
  std::uint64_t own_copy = 0;      // index into Variable::copies
  std::uint64_t cluster_copy = 0;  // the same for SRAM
  Identity<std::int32_t> identity{};
};

// A variable that is declared with __nram__ or its like.
struct Variable {
  const char* name;
  std::uint64_t bytes;
  Space space;
  const void* initial;  // null without an initialiser
  std::byte** copies;   // one for each core; set by the simulator
};

struct Constant {
  const void* begin;
  std::uint64_t bytes;
};

using Entry = void (*)(const void* arguments);

struct Kernel {
  const char* key;   // names the source file and the symbol; the host's stub has the same
  const char* name;  // for people
  Entry unchecked;
  Entry checked;
  std::uint64_t argument_bytes;
  Footprint footprint;
  std::uint64_t has_async;  // 0 if it surely calls no async builtin
  Variable* const* variables;
  std::uint64_t variable_count;
  std::uint64_t wide_wram;  // it sees WRAM as 64 banks on every chip
};

// The device code of one source file for one architecture.
struct Module {
  std::uint64_t fingerprint;  // abi_fingerprint() of the compiler
  std::uint64_t arch;
  const Kernel* kernels;
  std::uint64_t kernel_count;
  Variable* const* exported_variables;  // those of functions that other files can call
  std::uint64_t exported_variable_count;
  const Constant* constants;
  std::uint64_t constant_count;
};

}  // namespace presil::mlu

extern "C" {
extern presil::mlu::CoreState* presil_mlu_core;  // the core that is running, or null

// Runs builtins()[id], whose arguments follow as 64-bit integers.
std::uint32_t presil_mlu_call(std::uint32_t id, ...);
void presil_mlu_poll();
bool presil_mlu_is_dram(const void* address);

// A plain access that failed its inline check. Each returns the address to use instead.
// `caller` is the calling function's return address. For 1, 2, 4 or 8 bytes,
// presil_mlu_loadN(address, caller, use) and presil_mlu_storeN(address, caller, value) are quicker.
void* presil_mlu_access(void* address, const void* caller, std::uint64_t bytes,
                        presil::mlu::PlainUse use, std::uint64_t data);
void* presil_mlu_overrun(void* address, std::uint64_t bytes, std::uint64_t is_store, void* object,
                         std::uint64_t object_bytes);
}
