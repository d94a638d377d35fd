#include "sim/client/bytes_used.h"

#include <dlfcn.h>
#include <unwind.h>

#include "sim/client/connection.h"

namespace presil::client {
namespace {

constinit dl_find_object c_library{};
// The variants that the C library has picked for this processor.
constinit const void* copy_function = nullptr;
constinit const void* compare_function = nullptr;

// The unwinder takes a return address, and so looks one byte back.
const void* function_at(void* instruction) {
  return _Unwind_FindEnclosingFunction(static_cast<char*>(instruction) + 1);
}

}  // namespace

void find_string_functions() {
  void* copy = in_c_library("memmove");
  _dl_find_object(copy, &c_library);
  copy_function = function_at(copy);
  compare_function = function_at(in_c_library("memcmp"));
}

link::BytesUsed bytes_used_at(std::uintptr_t pc) {
  void* instruction = reinterpret_cast<void*>(pc);
  if (instruction < c_library.dlfo_map_start || instruction >= c_library.dlfo_map_end) {
    return link::BytesUsed::all;
  }
  const void* function = function_at(instruction);
  if (function == copy_function) return link::BytesUsed::all;
  return function == compare_function ? link::BytesUsed::first : link::BytesUsed::unknown;
}

}  // namespace presil::client
