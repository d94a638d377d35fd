#include "sim/rtl/adapter/write_log.h"

#include <algorithm>
#include <bit>

namespace presil::rtl {
namespace {

void copy_lanes(void* to, const void* from, std::uint64_t strobe) {
  for (; strobe != 0; strobe &= strobe - 1) {
    const int lane = std::countr_zero(strobe);
    static_cast<std::byte*>(to)[lane] = static_cast<const std::byte*>(from)[lane];
  }
}

}  // namespace

void WriteLog::begin(const fpga::Operand& output, std::uint32_t beat_bytes) {
  beat_bytes_ = beat_bytes;
  beat_shift_ = std::countr_zero(beat_bytes);
  all_lanes_ = ~std::uint64_t{0} >> (64 - beat_bytes);
  output_ = output;
  base_ = output.address >> beat_shift_ << beat_shift_;
  const std::uint64_t end = output.address + output.extent();
  beats_.assign((end - base_ + beat_bytes_ - 1) >> beat_shift_, {});
  bytes_.resize(beats_.size() << beat_shift_);
  elsewhere_.clear();
}

void WriteLog::write_elsewhere(std::uint64_t address, std::span<const std::byte> bytes,
                               std::uint64_t cycle) {
  const std::uint64_t lane = address % beat_bytes_;
  auto& [beat, data] = elsewhere_[address - lane];
  std::ranges::copy(bytes, data.begin() + lane);
  beat = {beat.strobe | lanes_of(address, bytes.size()), cycle};
}

bool WriteLog::has_any_in(Range addresses) const {
  const Range shared = addresses & held();
  if (shared.empty()) return false;
  const std::uint64_t last = (shared.end - 1 - base_) >> beat_shift_;
  for (std::uint64_t i = (shared.begin - base_) >> beat_shift_; i <= last; ++i) {
    if (beats_[i].strobe != 0) return true;
  }
  return false;
}

void WriteLog::copy_written(Range addresses, std::byte* copy) const {
  const Range shared = addresses & held();
  for (std::uint64_t address = shared.begin; address < shared.end; ++address) {
    if (written(address)) copy[address - addresses.begin] = bytes_[address - base_];
  }
}

std::uint64_t WriteLog::lanes_in_rows(std::uint64_t address, std::uint64_t& row) const {
  const std::uint64_t end = std::min(output_.address + output_.extent(), address + beat_bytes_);
  std::uint64_t lanes = 0;
  for (; row < end; row += output_.pitch_bytes) {
    const std::uint64_t first = std::max(row, address) - address;
    const std::uint64_t past = row + output_.row_bytes - address;
    const bool goes_on = past > beat_bytes_;
    lanes |= (goes_on ? all_lanes_ : all_lanes_ >> (beat_bytes_ - past)) >> first << first;
    if (goes_on) break;
  }
  return lanes;
}

WriteLog::Audit WriteLog::audit() const {
  Audit audit;
  const auto note_strays = [&](std::uint64_t address, const Beat& beat, std::uint64_t lanes,
                               const void* data) {
    if (lanes == 0) return;
    const int lane = std::countr_zero(lanes);
    audit.strays += std::popcount(lanes);
    if (audit.stray && audit.stray->cycle <= beat.cycle) return;
    audit.stray = {address + lane, static_cast<const std::uint8_t*>(data)[lane], beat.cycle};
  };
  std::uint64_t row = output_.address;
  for (std::size_t i = 0; i < beats_.size(); ++i) {
    const std::uint64_t address = base_ + (i << beat_shift_);
    const std::uint64_t expected = lanes_in_rows(address, row);
    if (beats_[i].strobe == expected) continue;
    note_strays(address, beats_[i], beats_[i].strobe & ~expected, &bytes_[i << beat_shift_]);
    const std::uint64_t missing = expected & ~beats_[i].strobe;
    audit.misses += std::popcount(missing);
    if (missing != 0 && !audit.missed) audit.missed = address + std::countr_zero(missing);
  }
  for (const auto& [address, beat] : elsewhere_) {
    note_strays(address, beat.first, beat.first.strobe, beat.second.data());
  }
  return audit;
}

void WriteLog::commit(fpga::DeviceMemory& memory) const {
  std::span<std::byte> block;
  std::uint64_t row = output_.address;
  for (std::size_t i = 0; i < beats_.size(); ++i) {
    const std::uint64_t address = base_ + (i << beat_shift_);
    const std::uint64_t lanes = beats_[i].strobe & lanes_in_rows(address, row);
    if (block.empty()) block = memory.resolve(address);
    if (block.empty()) continue;
    if (lanes == all_lanes_) {
      copy_beat(block.data(), &bytes_[i << beat_shift_], beat_bytes_);
    } else {
      copy_lanes(block.data(), &bytes_[i << beat_shift_], lanes);
    }
    block = block.subspan(beat_bytes_);
  }
}

bool WriteLog::written(std::uint64_t address) const {
  return (beats_[(address - base_) >> beat_shift_].strobe >> address % beat_bytes_ & 1) != 0;
}

std::uint64_t WriteLog::cycle_of(std::uint64_t address) const {
  return beats_[(address - base_) >> beat_shift_].cycle;
}

}  // namespace presil::rtl
