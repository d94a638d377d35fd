#include "sim/board/device/one_thread.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>

// Of the ELF ABI. It takes a module's number and an offset.
extern "C" void* __tls_get_addr(const std::array<std::size_t, 2>* index);

namespace presil::fpga {
namespace {

std::byte* errno_bytes() { return reinterpret_cast<std::byte*>(&errno); }

int find_block_of_errno(dl_phdr_info* module, std::size_t /*size*/, void* found) {
  for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (segment.p_type != PT_TLS) continue;
    const std::array<std::size_t, 2> index{module->dlpi_tls_modid, 0};
    auto* block = static_cast<std::byte*>(__tls_get_addr(&index));
    if (errno_bytes() < block || errno_bytes() >= block + segment.p_memsz) continue;
    *static_cast<std::span<std::byte>*>(found) = {block, segment.p_memsz};
    return 1;
  }
  return 0;
}

}  // namespace

OneThread::OneThread() {
#ifdef PRESIL_SANITIZER_RUNTIME
  constexpr bool shares_the_programs = true;
#else
  constexpr bool shares_the_programs = false;
#endif
  std::span<std::byte> block;
  if (shares_the_programs || dl_iterate_phdr(find_block_of_errno, &block) == 0) return;
  variables_.resize(block.size());  // which also gives this thread its heap
  std::ranges::copy(block, variables_.begin());
  errno_offset_ = errno_bytes() - block.data();
}

void OneThread::enter() const { std::ranges::copy(variables_, errno_bytes() - errno_offset_); }

}  // namespace presil::fpga
