#include "sim/board/soc/replay/lookahead.h"

#include "util/os/error.h"

namespace presil::soc_board {
namespace {

constexpr std::size_t max_phases_ahead = 256;
// In one phase. A counter gives something new each time.
constexpr std::uint64_t max_reads_that_begin_batches = 64;

bool is_write(const event::Event& event) {
  const auto* access = std::get_if<event::Access>(&event);
  return access != nullptr && access->writes;
}

}  // namespace

// Those are a change of memory, a register write, and a read that gives something new.
bool BatchMarks::begins_batch(const event::Event& event) {
  const auto* access = std::get_if<event::Access>(&event);
  if (access == nullptr) return std::holds_alternative<event::CpuData>(event);
  if (access->writes) {
    values_.clear();
    changes_ = 0;
    return true;
  }
  if (changes_ == max_reads_that_begin_batches) return false;
  std::string& value = values_[{access->device, access->offset, access->bytes.size()}];
  if (value == access->bytes) return false;
  value = access->bytes;
  ++changes_;
  return true;
}

Lookahead::Lookahead(const std::string& path, const Description& board)
    : reader_(path), board_(board), settled_in_(board.devices.size()) {
  for (const DeviceEntry& device : board.devices) {
    writes_.emplace_back(board, WriteComparison::Names{device.name, "the recording"});
  }
}

void Lookahead::take(const event::Event& event, Phase& phase) {
  if (marks_.begins_batch(event)) {
    for (WriteComparison& writes : writes_) writes.begin_batch({operation_});
  }
  std::visit(event::Overload{
                 [&](const event::Begin& it) { operation_ = it.number; },
                 [&](const event::Access& it) {
                   if (it.writes) return;
                   const std::string value = board_.devices[it.device].uncompared.without(
                       it.offset, bytes_of_text(it.bytes));
                   std::deque<Phase::Run>& runs = phase.runs[{it.device, it.offset, value.size()}];
                   if (runs.empty() || runs.back().value != value) runs.push_back({value});
                   ++runs.back().count;
                   ++phase.reads;
                 },
                 [&](const event::DeviceData& it) {
                   writes_[it.device].expect(it.address, bytes_of_text(it.bytes));
                   phase.reads_before_work[it.device] = phase.reads;
                 },
                 [&](const event::Line& it) {
                   writes_[it.device].expect_line(it.is_high);
                   if (it.is_high) phase.reads_before_work[it.device] = phase.reads;
                 },
                 [&](const event::Settled& it) { settled_in_[it.device] = phases_read_; },
                 [&](const event::End&) { is_at_end_ = true; }, [](const auto&) {}},
             event);
}

// The replay's own reader reports a damaged file, or a device too many, when it comes to that.
void Lookahead::read_phase() {
  Phase& phase = phases_.emplace_back();
  ++phases_read_;
  try {
    while (!is_at_end_) {
      const event::Event& event = reader_.next();
      const bool is_other_board = std::holds_alternative<event::Board>(event) && devices_ != 0;
      devices_ += std::holds_alternative<event::Device>(event) ? 1 : 0;
      is_at_end_ = is_other_board || devices_ > writes_.size();
      take(event, phase);
      if (is_write(event)) return;
    }
  } catch (const Error&) {
    is_at_end_ = true;
  }
}

Phase Lookahead::next_phase() {
  if (phases_.empty()) read_phase();
  Phase phase = std::move(phases_.front());
  phases_.pop_front();
  return phase;
}

void Lookahead::read_until_settled(std::size_t device) {
  const std::uint64_t current = phases_read_ - phases_.size();
  while (!is_at_end_ && settled_in_[device] < current && phases_.size() < max_phases_ahead)
    read_phase();
}

}  // namespace presil::soc_board
