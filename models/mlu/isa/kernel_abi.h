// What compiled device code and the simulator agree on. The compiler's IR pass writes these
// structures into each object file, and reads CoreState by offset.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace presil::mlu {

// Raise this with any change to this file.
inline constexpr std::uint64_t abi_revision = 5;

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

// Checked code keeps, beside each value, a mask of its bits that nothing has written, and their
// origin. An odd origin is the simulator's own; an even one is the address of a local variable's
// name. The origin of an empty mask means nothing.
using UnwrittenOrigin = std::uint64_t;

// What unwritten memory holds: large in every type, and finite, since kernels multiply unwritten
// padding by a mask of zeros.
inline constexpr int junk_byte = 0x5a;

// What a value decides, and so where it must be written.
enum class Decision : std::uint64_t { branch, address, output };

// What a plain access is for. Those from `store` on write.
enum class PlainUse : std::uint64_t {
  load,
  library_load,  // by the C library, which may be given a struct with its padding
  copy_from,     // what it reads is only written elsewhere
  atomic_load,
  store,    // `data` points to the value, if that is known
  fill,     // `data` points to the byte
  copy_to,  // `data` points to the source
  atomic_store,
  update,  // an atomic read and write
};

// The optimiser removes, moves and invents accesses. Those of the source are judged, and those of
// the machine code move the data.
enum class PlainRole : std::uint64_t { both, source_only, machine_only };

// The unused space on each side of a local variable whose address goes elsewhere.
constexpr std::int64_t local_margin_bytes(std::int64_t variable_bytes) {
  return std::clamp<std::int64_t>(2 * variable_bytes, 512, 16 << 10);
}

// The unused space after a constant other than a string.
inline constexpr std::uint64_t constant_margin_bytes = 128;

// Arithmetic that has no defined result. Of `constant`, only that much is known.
enum class Undefined : std::uint64_t { division_by_zero, division_overflow, shift, constant };

struct CoreState {
  std::int64_t budget = 0;     // scalar steps left; the core calls presil_mlu_poll at 0
  std::int64_t accesses = 0;   // scalar loads and stores off the stack, since the last builtin
  std::int64_t far_loads = 0;  // those of them that load from DRAM
  std::uintptr_t dram_begin = 0;
  std::uintptr_t dram_bytes = 0;
  std::uint64_t own_copy = 0;      // index into Variable::copies
  std::uint64_t cluster_copy = 0;  // the same for SRAM
  Identity<std::int32_t> identity{};
  std::uint64_t runs_checked_code = 0;

  // Of the last plain load, or of the last builtin's result. 0 if that result is written.
  UnwrittenOrigin result_origin = 0;
  // Of the next builtin's scalar operands, and of its other arguments. 0 if they are written.
  UnwrittenOrigin operand_origin = 0;
  UnwrittenOrigin argument_origin = 0;
  // The origins and masks of a device function's arguments or of its result, in their order.
  alignas(8) std::array<std::byte, 4096> passed{};
};

// A variable that is declared with __nram__ or its like.
struct Variable {
  const char* name;
  std::uint64_t bytes;
  Space space;
  const void* initial;  // null without an initialiser
  std::byte** copies;   // one for each core; set by the simulator
  std::uint64_t is_read_only;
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

// Each comes before a plain access, and returns the address to use for it. `caller` is the calling
// function's return address. `unwritten` has a byte of mask for each byte of a load or a store, and
// one for a fill; null stands for all zeros.
void* presil_mlu_access(void* address, const void* caller, std::uint64_t bytes,
                        presil::mlu::PlainUse use, presil::mlu::PlainRole role, const void* data,
                        std::uint8_t* unwritten, presil::mlu::UnwrittenOrigin origin);
// These are quicker. Each exists for 1, 2, 4 and 8 bytes, and with `presil_mlu_machine_` at its
// start for an access that is not in the source.
struct PresilMluLoad {
  void* address;
  std::uint64_t unwritten;
};
PresilMluLoad presil_mlu_load4(void* address, const void* caller);
void* presil_mlu_store4(void* address, const void* caller, std::uint64_t value,
                        std::uint64_t unwritten, presil::mlu::UnwrittenOrigin origin);
// Comes first if the address is not written, and returns a harmless one.
void* presil_mlu_unwritten_address(const void* address, std::uint64_t bytes, std::uint64_t is_store,
                                   presil::mlu::UnwrittenOrigin origin);

void presil_mlu_decides(presil::mlu::Decision decision, presil::mlu::UnwrittenOrigin origin);
// A member of the struct at `address` is about to be written. `padding` has the offset and the size
// of each of its gaps, and ends with a size of 0.
void presil_mlu_padding(const void* address, const std::uint64_t* padding);

// A local variable whose address goes elsewhere. It counts as written.
void presil_mlu_local(const void* begin, std::uint64_t bytes, const char* name);
// The local variables below this address are gone.
void presil_mlu_leave(const void* limit);
void presil_mlu_overrun(std::int64_t offset, std::uint64_t bytes, std::uint64_t is_store,
                        std::uint64_t variable_bytes, const char* name);

void presil_mlu_undefined(presil::mlu::Undefined what, std::int64_t operand, std::uint64_t width);
void presil_mlu_missing_return();
}
