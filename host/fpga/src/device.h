// The device nodes and the buffers mapped from them.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "fpga/common/fpga_common.h"

namespace paddle_mobile::fpga {

// Images of `height` rows of `row` elements, each row padded to row_pitch(row).
struct Layout {
  size_t images = 0;
  size_t height = 0;
  size_t row = 0;

  [[nodiscard]] size_t dense() const { return images * height * row; }
  [[nodiscard]] size_t padded() const { return images * height * row_pitch(row); }
  bool operator==(const Layout&) const = default;
};

// What a pointer into device memory leads to.
struct Place {
  void* address = nullptr;  // null for any other pointer
  uint64_t physical = 0;    // unknown on KD
  size_t offset = 0;        // from the buffer's start
  size_t bytes = 0;         // to the buffer's end
  Layout layout;            // empty unless a format function gave the buffer one
  size_t digest = 0;        // of the content that format_image padded, or 0

  // Moves on within the buffer.
  void advance(size_t count) {
    address = static_cast<char*>(address) + count;
    physical += count;
    offset += count;
    bytes -= count;
  }
};

using Buffer = std::unique_ptr<void, decltype(&fpga_free)>;

Place find_place(const void* address);
// Throws unless `bytes` of device memory start there. `role` names the pointer in the message.
Place require_place(const void* address, size_t bytes, const char* role);
void describe_buffer(const void* buffer, const Layout& layout, size_t digest);

// The engines and the driver's node, for one thread at a time. Throws if the device is closed.
class Engines {
 public:
  Engines();
  uint64_t read(uint32_t offset) const;
  void write(uint32_t offset, uint64_t value) const { registers_[offset / 8] = value; }
  void ioctl(unsigned long request, const void* argument, const char* name) const;

 private:
  std::unique_lock<std::mutex> lock_;
  volatile uint64_t* registers_;
};

}  // namespace paddle_mobile::fpga
