#include "traces/recording/memory_image.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil::recording {

MemoryImage::MemoryImage()
    : bytes_(static_cast<std::byte*>(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (bytes_ == MAP_FAILED) {
    throw Error("cannot reserve 4 GiB of address space: {}", std::strerror(errno));
  }
}

MemoryImage::~MemoryImage() { munmap(bytes_, size); }

void MemoryImage::apply(const event::Memory& memory) {
  memory.bytes.copy(reinterpret_cast<char*>(at(memory.address)), memory.bytes.size());
}

std::optional<Difference> compare(const event::Operand& operand, const std::byte* left,
                                  const std::byte* right) {
  if (operand.layout.extent() == 0 || operand.mapped < operand.layout.extent()) return std::nullopt;
  const std::uint64_t size = operand.type == "fp32" ? 4 : operand.type == "fp16" ? 2 : 1;
  const std::uint64_t width = operand.layout.row_bytes / size;
  Difference found;
  for (std::uint64_t row = 0; row < operand.layout.rows; ++row) {
    const std::uint64_t start = row * operand.layout.pitch_bytes;
    if (std::memcmp(left + start, right + start, operand.layout.row_bytes) == 0) continue;
    for (std::uint64_t column = 0; column < width; ++column) {
      Difference here{1, row * width + column, start + column * size};
      std::memcpy(&here.left, left + here.offset, size);
      std::memcpy(&here.right, right + here.offset, size);
      if (here.left != here.right && found.elements++ == 0) found = here;
    }
  }
  return found.elements != 0 ? std::optional(found) : std::nullopt;
}

}  // namespace presil::recording
