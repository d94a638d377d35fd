// Whatever a kernel leaves in the printf buffer, the reader prints it or complains.
#include <algorithm>
#include <cstring>
#include <memory>
#include <string>

#include "host/printf/reader.h"
#include "host/printf/service_buffer.h"

namespace {

using namespace presil::device_printf;

constexpr std::size_t memory_bytes = 32;
constexpr std::size_t max_printed = 1 << 16;

// Gives the bytes a true header, and turns each run of eight 0xfe into a device address.
std::string as_record(std::string body, const char* memory) {
  const std::string marker(sizeof memory, '\xfe');
  for (std::size_t at = 0; (at = body.find(marker, at)) != std::string::npos; at += marker.size()) {
    const char* const address = memory + at % memory_bytes;
    std::memcpy(&body[at], static_cast<const void*>(&address), sizeof address);
  }
  const RecordHeader header{static_cast<std::uint32_t>(sizeof header + body.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + body;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  // A width or a precision of millions is valid, and only slow.
  const std::string_view input(bytes, size);
  const auto is_digit = [](char letter, char /*any*/) { return letter >= '0' && letter <= '9'; };
  if (input.find('*') != std::string_view::npos ||
      std::search_n(input.begin(), input.end(), 6, '0', is_digit) != input.end()) {
    return 0;
  }
  // Its second half has no terminating zero.
  static const auto memory = std::make_unique<char[]>(memory_bytes);
  std::memset(memory.get(), 'a', memory_bytes);
  memory[memory_bytes / 2] = 0;
  const auto extent = [](const char* address) -> std::size_t {
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory.get());
    return offset < memory_bytes ? memory_bytes - offset : 0;
  };
  for (const std::string& records :
       {std::string(bytes, size), as_record({bytes, size}, memory.get())}) {
    std::FILE* const out = fmemopen(nullptr, max_printed, "w+");
    Reader(out, extent, [](std::size_t, const std::string&) {
    }).read(std::as_bytes(std::span(records)));
    std::fclose(out);
  }
  return 0;
}
