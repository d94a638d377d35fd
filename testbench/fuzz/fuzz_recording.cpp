// Whatever a recording holds, `log` and `diff` either refuse it with an Error or read it, and then
// it equals itself. The input is tried as a file, and as events behind true checksums.
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include <cstdlib>
#include <vector>

#include "models/boards/catalog.h"
#include "sim/cli/recordings/compare.h"
#include "sim/cli/recordings/cursor.h"
#include "traces/recording/format.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace {

using namespace presil;

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string encoded(std::initializer_list<event::Event> events) {
  std::string bytes(event::max_event_bytes, 0);
  char* end = bytes.data();
  for (const event::Event& event : events) end = event::encode(event, end);
  return {bytes.data(), end};
}

std::string packed(const std::string& events) {
  static ZSTD_CCtx* const packer = ZSTD_createCCtx();
  std::string bytes(ZSTD_compressBound(events.size()), 0);
  bytes.resize(
      ZSTD_compressCCtx(packer, bytes.data(), bytes.size(), events.data(), events.size(), 1));
  return bytes_of(recording::RecordHeader{std::uint32_t(bytes.size()),
                                          recording::checksum_of(bytes, 0)}) +
         bytes;
}

void read(const std::string& records) try {
  const Descriptor file(memfd_create("recording", 0));
  write_all(file.get(),
            std::string(recording::magic) + bytes_of(recording::format_version) + records);
  const std::string path = fmt::format("/proc/self/fd/{}", file.get());
  recording::Cursor cursor(path);
  while (!std::holds_alternative<event::End>(cursor.next())) {
    std::string text = cursor.text();
    if (const auto* start = cursor.as<event::Start>()) text += cursor.values(start->y);
    if (cursor.as<event::Finish>() != nullptr) text += cursor.values(cursor.output());
    if (text.empty()) std::abort();
  }
  if (!recording::compare(path, path, records.size() % 2 == 0).equal) std::abort();
} catch (const Error&) {
  return;  // a clean refusal
}

// The input's bytes are laid over these, so that even a short one is nearly a whole run.
std::string overlaid(std::string events, std::string_view input) {
  for (std::size_t i = 0; i + 2 < input.size(); i += 3) {
    const std::size_t at = static_cast<unsigned char>(input[i]) % events.size();
    events.replace(at, input[i + 1] & 1, (input[i + 1] >> 1 & 7) == 0 ? 9 : 1, input[i + 2]);
  }
  return events;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const std::string fpga =
      encoded({event::Board{"fpga", "v2", find_board("v2").text, "", 1, 0, 5}});
  static const std::string mlu = encoded({event::Board{"mlu", "mlu370", "", "", 1, 0, 1}});
  static const std::string end = encoded({event::End{}});
  constexpr event::Operand x{"x", {0x2000'0000, 8, 16, 2}, "fp16", 4096};
  static const std::string add =
      encoded({event::Write{1, "EW_CMD", 0xf00, 8, 0}, event::Memory{x.layout.address, "12345678"},
               event::Start{2, 1, "ew_add", "", 40, x, x, x}, event::Finish{3, 1, 8},
               event::Read{4, "INTERRUPT", 0, 8, 8}});
  static const std::string launch =
      encoded({event::Copy{}, event::Launch{1, 2, "k", 4, 1, 1, 1},
               event::Site{"__memcpy", "k", "a.mlu", 3},
               event::Span{1, 2, 6, event::Span::Lane::io}, event::Span{}, event::Return{}});
  const std::string input(bytes, size);
  read(input);
  read(packed(input));
  read(packed(fpga + overlaid(add, input) + end));
  read(packed(mlu + overlaid(launch, input) + end));
  return 0;
}
