#include "sim/board/checks/over_read.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstring>
#include <optional>
#include <string_view>

namespace presil::fpga {
namespace {

// Where the C library's function that holds `pc` starts in that library. The program's copy and the
// simulator's are the same file, and pick the same variants for the processor.
std::optional<std::uintptr_t> libc_function(const void* pc) {
  auto* address = static_cast<char*>(const_cast<void*>(pc));
  dl_find_object found{};
  if (_dl_find_object(address, &found) != 0 ||
      !std::string_view(found.dlfo_link_map->l_name).ends_with("/libc.so.6")) {
    return std::nullopt;
  }
  return reinterpret_cast<std::uintptr_t>(_Unwind_FindEnclosingFunction(address + 1)) -
         found.dlfo_link_map->l_addr;
}

}  // namespace

Meant meant_by(std::uintptr_t pc) {
  static const auto copy = libc_function(reinterpret_cast<const void*>(&memmove));
  static const auto compare = libc_function(reinterpret_cast<const void*>(&memcmp));
  const auto function = libc_function(reinterpret_cast<const void*>(pc));
  if (!function || function == copy) return Meant::all;
  return function == compare ? Meant::first : Meant::unknown;
}

}  // namespace presil::fpga
