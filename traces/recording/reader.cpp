#include "traces/recording/reader.h"

#include <zstd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "traces/recording/format.h"
#include "traces/recording/memory_image.h"
#include "util/os/error.h"
#include "util/os/units.h"

namespace presil::recording {
namespace {

using event::Number;

constexpr Number register_page_bytes = 4096;
constexpr Number max_cores = 4096;
constexpr Number max_devices = 4096;
constexpr Number max_processes = 1U << 31;
constexpr Number max_waiting_commands = 256;  // far more than a board has engines
constexpr Number max_sites = 1 << 20;
constexpr Number max_latency_cycles = 1U << 31;

bool fits_bus(Number address, Number bytes) {
  return address <= MemoryImage::size && bytes <= MemoryImage::size - address;
}

bool is_sound(const event::Operand& operand) {
  const bool empty = operand.layout.rows == 0 || operand.layout.row_bytes == 0;
  Number last_row = 0;
  return fits_bus(operand.layout.address, operand.mapped) &&
         (empty || (operand.layout.pitch_bytes >= operand.layout.row_bytes &&
                    !__builtin_mul_overflow(operand.layout.rows - 1, operand.layout.pitch_bytes,
                                            &last_row) &&
                    fits_bus(last_row, operand.layout.row_bytes) &&
                    fits_bus(operand.layout.address, operand.layout.extent())));
}

bool fits_addresses(const auto& data) { return data.address <= ~Number{0} - data.bytes.size(); }

bool is_one_register(Number offset, Number bytes) {
  return offset < register_page_bytes && bytes >= 1 && bytes <= 8 - offset % 8;
}

}  // namespace

bool is_recording(const std::filesystem::path& path) {
  std::string start(magic.size(), 0);
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         std::ifstream(path).read(start.data(), std::ssize(start)) && start == magic;
}

Reader::Reader(const std::filesystem::path& path)
    : path_(path),
      file_(std::fopen(path.c_str(), "rbe"), std::fclose),
      unpacker_(nullptr, ZSTD_freeDCtx) {
  if (!file_) throw Error("cannot read {}: {}", path_, std::strerror(errno));
  std::string start(magic.size(), 0);
  std::uint32_t version = 0;
  if (!read_exactly(start.data(), start.size()) || start != magic ||
      !read_exactly(&version, sizeof version)) {
    throw Error("{} is {}; `presil run --record` makes one", path_,
                std::ftell(file_.get()) == 0 ? "empty, so no recording" : "not a recording");
  }
  if (version != format_version) {
    throw Error("{} is a recording of format {}, and this presil reads format {}; upgrade it",
                path_, version, format_version);
  }
  unpacker_.reset(ZSTD_createDCtx());
  ZSTD_DCtx_setParameter(unpacker_.get(), ZSTD_d_windowLogMax, window_log);
  packed_ = std::make_unique_for_overwrite<char[]>(max_packed_bytes);
  events_ = std::make_unique_for_overwrite<char[]>(max_unpacked_bytes + 1);
}

bool Reader::read_exactly(void* bytes, std::size_t size) {
  if (std::fread(bytes, 1, size, file_.get()) == size) return true;
  if (std::ferror(file_.get()) != 0) throw Error("cannot read {}: {}", path_, std::strerror(errno));
  return false;
}

void Reader::damaged(std::string_view how) const {
  throw Error("{} is damaged after {}: {}", path_, counted(operations_, "operation"), how);
}

void Reader::read_record() {
  RecordHeader header{};
  const bool has_header = read_exactly(&header, sizeof header);
  if (has_header && header.bytes > max_packed_bytes) damaged("a record is too long");
  if (!has_header || !read_exactly(packed_.get(), header.bytes)) {
    throw Error("{} is cut short after {}", path_, counted(operations_, "operation"));
  }
  if (checksum_of({packed_.get(), header.bytes}, records_++) != header.checksum) {
    damaged("a checksum is wrong");
  }
  ZSTD_inBuffer in{packed_.get(), header.bytes, 0};
  ZSTD_outBuffer out{events_.get(), max_unpacked_bytes + 1, 0};
  const std::size_t result = ZSTD_decompressStream(unpacker_.get(), &out, &in);
  if (ZSTD_isError(result) != 0 || in.pos != in.size || out.pos == out.size) {
    damaged("a record does not unpack");
  }
  rest_ = {events_.get(), out.pos};
}

const event::Event& Reader::next() {
  while (rest_.empty()) read_record();
  try {
    event_ = event::decode(rest_);
  } catch (const Error& error) {
    damaged(error.what());
  }
  if (!accept(event_)) damaged("an event is out of place or out of range");
  return event_;
}

bool Reader::accept(const event::Event& event) {
  const bool fpga = family_ == Family::fpga;
  const bool mlu = family_ == Family::mlu;
  const bool soc = family_ == Family::soc;
  const auto has_device = [&](const auto& it) { return soc && it.device < devices_; };
  const auto begin = [&] { return !std::exchange(in_operation_, true); };
  const auto end = [&] {
    operations_ += in_operation_ ? 1 : 0;
    return std::exchange(in_operation_, false);
  };
  return std::visit(
      event::Overload{
          [&](const event::Board& it) {
            family_ = it.family == "fpga" ? Family::fpga : Family::mlu;
            if (it.family == "soc") family_ = Family::soc;
            devices_ = 0;
            in_operation_ = false;
            sites_ = 0;
            waiting_commands_ = 0;
            return it.period != 0 &&
                   (it.family == "fpga" || it.family == "mlu" || it.family == "soc");
          },
          [&](const event::Write& it) {
            if (it.effect == event::Write::Effect::command) ++waiting_commands_;
            return fpga && is_one_register(it.offset, it.bytes) &&
                   waiting_commands_ <= max_waiting_commands;
          },
          [&](const event::Read& it) { return fpga && is_one_register(it.offset, it.bytes); },
          [&](const event::Memory& it) { return fpga && fits_bus(it.address, it.bytes.size()); },
          [&](const event::Start& it) {
            if (waiting_commands_ != 0) --waiting_commands_;
            return fpga && is_sound(it.x) && is_sound(it.y) && is_sound(it.output) &&
                   it.latency_cycles >= 1 && it.latency_cycles <= max_latency_cycles && begin();
          },
          [&](const event::Finish&) { return fpga && end(); },
          [&](const event::Process& it) {
            return fpga && it.number >= 1 && it.number <= max_processes;
          },
          [&](const event::OwnScale&) { return fpga && !in_operation_; },
          [&](const event::Layer& it) { return fpga && !in_operation_ && is_sound(it.table); },
          [&](const event::ControlCheck& it) {
            return fpga && !in_operation_ && waiting_commands_ == 0 && it.operation != 0;
          },
          [&](const event::Site&) { return mlu && ++sites_ <= max_sites; },
          [&](const event::Launch&) { return mlu && begin(); },
          [&](const event::Span& it) {
            return mlu && in_operation_ && it.core < max_cores &&
                   (it.lane == event::Span::Lane::task || it.site < sites_);
          },
          [&](const event::Return&) { return mlu && end(); },
          [&](const event::Copy&) { return mlu && begin() && end(); },
          [&](const event::BoardPath&) { return soc && devices_ == 0; },
          [&](const event::Device& it) {
            return soc && ++devices_ <= max_devices && it.window_bytes != 0;
          },
          [&](const event::Begin& it) { return has_device(it) && begin(); },
          [&](const event::Access& it) {
            return has_device(it) && std::has_single_bit(it.bytes.size()) &&
                   it.bytes.size() <= event::Access::max_bytes && it.offset % it.bytes.size() == 0;
          },
          [&](const event::CpuData& it) { return soc && fits_addresses(it); },
          [&](const event::DeviceData& it) { return has_device(it) && fits_addresses(it); },
          [&](const event::Line& it) { return has_device(it); },
          [&](const event::Settled& it) { return has_device(it); },
          [&](const event::Traffic& it) { return has_device(it) && in_operation_; },
          [&](const event::Done&) { return soc && end(); },
          [&](const event::End&) { return rest_.empty() && std::fgetc(file_.get()) == EOF; }},
      event);
}

}  // namespace presil::recording
