#include "traces/recording/writer.h"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "traces/recording/format.h"
#include "util/os/error.h"

namespace presil::recording {
namespace {

template <typename T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

bool ends_operation(const event::Event& event) {
  return std::holds_alternative<event::Finish>(event) ||
         std::holds_alternative<event::Return>(event) ||
         std::holds_alternative<event::Copy>(event) || std::holds_alternative<event::Done>(event);
}

bool is_from_outside(event::Number status) {
  return std::ranges::count(std::array{SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM},
                            int(status) - 128) != 0;
}

}  // namespace

Writer::Writer(const std::filesystem::path& path)
    : file_(path),
      packer_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      events_(std::make_unique_for_overwrite<char[]>(max_unpacked_bytes)),
      packed_(std::make_unique_for_overwrite<char[]>(max_packed_bytes)) {
  // No entropy coding, which saves a fifth on floats but is several times slower.
  ZSTD_CCtx_setParameter(packer_.get(), ZSTD_c_compressionLevel, -1);
  ZSTD_CCtx_setParameter(packer_.get(), ZSTD_c_windowLog, window_log);
  file_.write(magic);
  file_.write(bytes_of(format_version));
}

void Writer::take(const event::Event& event) {
  event_bytes_ = event::encode(event, events_.get() + event_bytes_) - events_.get();
  const auto* end = std::get_if<event::End>(&event);
  if (end != nullptr || ends_operation(event) ||
      event_bytes_ > max_unpacked_bytes - event::max_event_bytes) {
    end_record();
  }
  if (end == nullptr) return;
  if (!is_from_outside(end->status)) return file_.commit();
  other_name_ = file_.commit_beside();
}

void Writer::idle() {
  if (event_bytes_ != 0) end_record();
  file_.flush();
}

void Writer::end_record() {
  ZSTD_inBuffer in{events_.get(), std::exchange(event_bytes_, 0), 0};
  ZSTD_outBuffer out{packed_.get(), max_packed_bytes, 0};
  if (const std::size_t left = ZSTD_compressStream2(packer_.get(), &out, &in, ZSTD_e_flush)) {
    throw Error("cannot compress the recording: {}", ZSTD_getErrorName(left));
  }
  const std::string_view packed(packed_.get(), out.pos);
  file_.write(bytes_of(RecordHeader{std::uint32_t(out.pos), checksum_of(packed, records_++)}));
  file_.write(packed);
}

}  // namespace presil::recording
