#include "sim/board/soc/compare/write_comparison.h"

#include <fmt/format.h>

#include "util/os/units.h"

namespace presil::soc_board {
namespace {

constexpr std::size_t word_bytes = 4;

std::string byte_text(std::byte value) {
  return fmt::format("{:02x}", static_cast<unsigned>(value));
}

}  // namespace

void WriteComparison::Batch::set_state(State& state, State next) {
  if (state == State::missing) --missing;
  if (state == State::wrong) --wrong;
  state = next;
  if (state == State::missing) ++missing;
  if (state == State::wrong) ++wrong;
}

void WriteComparison::begin_batch(Cause cause) {
  cause_ = std::move(cause);
  has_risen_in_batch_ = false;
  ++batch_count_;
}

void WriteComparison::expect(std::uint64_t address, std::span<const std::byte> bytes) {
  writes_past_interrupts_ |= is_reference_high_ || has_risen_in_batch_;
  if (batches_.empty() || batches_.back().number != batch_count_) {
    batches_.push_back({batch_count_, cause_});
    ++batches_since_interrupt_;
  }
  Batch& batch = batches_.back();
  for_each_page(address, bytes, [&](std::uint64_t at, std::size_t offset, auto part) {
    Page& page = batch.pages[at];
    std::ranges::copy(part, page.expected.begin() + offset);
    for (std::size_t i = 0; i < part.size(); ++i)
      batch.set_state(page.states[offset + i], State::missing);
  });
  held_page_.reset();
}

void WriteComparison::expect_line(bool is_high) {
  if (std::exchange(is_reference_high_, is_high) || !is_high) return;
  has_risen_in_batch_ = true;
  ++expected_interrupts_;
  if (std::exchange(batches_since_interrupt_, 0) == 1 && !batches_.empty())
    batches_.back().interrupt = expected_interrupts_;
}

void WriteComparison::overlay(std::uint64_t address, std::span<std::byte> bytes) const {
  const std::size_t offset = address % sparse_page_bytes;
  for (const Batch& batch : batches_) {
    const auto found = batch.pages.find(address - offset);
    if (batch.is_met() || found == batch.pages.end()) continue;
    const Page& page = found->second;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const State state = page.states[offset + i];
      if (state == State::missing || state == State::wrong) bytes[i] = page.expected[offset + i];
    }
  }
}

void WriteComparison::find_holders(std::uint64_t page) {
  if (std::exchange(held_page_, page) == page) return;
  holders_.clear();
  for (Batch& batch : batches_) {
    const auto found = batch.pages.find(page);
    if (found != batch.pages.end()) holders_.push_back({&batch, &found->second});
  }
}

// The oldest batch that waits for the byte, or else the latest that has it.
const WriteComparison::Holder* WriteComparison::holder_of(std::size_t offset) const {
  const Holder* latest = nullptr;
  for (const Holder& holder : holders_) {
    const State state = holder.page->states[offset];
    if (state == State::missing || state == State::wrong) return &holder;
    if (state == State::met) latest = &holder;
  }
  return latest;
}

// Of several batches that wait for some of the bytes, the oldest that has just these values, or
// else the oldest that has had none, or else the oldest.
const WriteComparison::Holder* WriteComparison::holder_of_beat(
    std::size_t first, std::span<const std::byte> bytes) const {
  if (holders_.size() == 1) return holders_.data();
  const Holder* oldest = nullptr;
  const Holder* oldest_unwritten = nullptr;
  for (const Holder& holder : holders_) {
    bool waits = false;
    bool is_unwritten = false;
    bool agrees = true;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const State state = holder.page->states[first + i];
      waits |= state == State::missing || state == State::wrong;
      is_unwritten |= state == State::missing;
      agrees &= state == State::absent || holder.page->expected[first + i] == bytes[i];
    }
    if (waits && agrees) return &holder;
    if (waits && oldest == nullptr) oldest = &holder;
    if (is_unwritten && oldest_unwritten == nullptr) oldest_unwritten = &holder;
  }
  return oldest_unwritten != nullptr ? oldest_unwritten : oldest;
}

bool WriteComparison::observe(std::uint64_t address, std::span<const std::byte> bytes,
                              std::uint64_t cycle) {
  const std::size_t first = address % sparse_page_bytes;
  find_holders(address - first);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (holder_of(first + i) == nullptr) return false;
  }
  const Holder* const meant = holder_of_beat(first, bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::size_t offset = first + i;
    const bool has_byte = meant != nullptr && meant->page->states[offset] != State::absent;
    const auto [batch, page] = *(has_byte ? meant : holder_of(offset));
    const bool is_right = page->expected[offset] == bytes[i];
    batch->set_state(page->states[offset], is_right ? State::met : State::wrong);
    page->found[offset] = bytes[i];
    if (is_right || offset > page->first_wrong) continue;
    page->first_wrong = offset;
    page->cycle_of_first_wrong = cycle;
  }
  drop_older_met_batches();
  return true;
}

// The latest one stays, since a value on the way to its last may be right by chance.
void WriteComparison::drop_older_met_batches() {
  while (batches_.size() > 1 && batches_[0].is_met() && batches_[1].is_met()) {
    batches_.pop_front();
    held_page_.reset();
  }
}

void WriteComparison::forget_met_batches() {
  while (!batches_.empty() && batches_.front().is_met()) batches_.pop_front();
  held_page_.reset();
}

Finding WriteComparison::observe_stray(std::uint64_t address, std::span<const std::byte> bytes,
                                       std::uint64_t cycle, const Cause& cause) {
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (!observe(address + i, bytes.subspan(i, 1), cycle) && !first) first = i;
  }
  return mismatch(cause, "stray write",
                  fmt::format("in cycle {}, {} writes 0x{} to {}, where {} writes nothing", cycle,
                              names_.device, byte_text(bytes[first.value()]),
                              board_.place_of(address + *first), names_.reference));
}

std::optional<Finding> WriteComparison::observe_interrupt(std::uint64_t cycle,
                                                          const Repair& repair) {
  const auto ended = std::ranges::find(batches_, ++observed_interrupts_, &Batch::interrupt);
  if (writes_past_interrupts_) return std::nullopt;
  if (observed_interrupts_ > expected_interrupts_ && !is_reference_high_ && !may_hide_interrupts_) {
    observed_interrupts_ = expected_interrupts_;
    return mismatch(cause_, "extra interrupt",
                    fmt::format("in cycle {}, {} raises its interrupt, and {} does not", cycle,
                                names_.device, names_.reference));
  }
  if (ended == batches_.end()) return std::nullopt;
  std::optional<Finding> finding = judge(ended->number + 1, repair);
  if (finding) finding->message += fmt::format(", when it interrupts in cycle {}", cycle);
  return finding;
}

bool WriteComparison::is_met(std::uint64_t batch) const {
  const auto first_open = std::ranges::find_if_not(batches_, &Batch::is_met);
  return first_open == batches_.end() || first_open->number >= batch;
}

bool WriteComparison::has_one_open_batch() const {
  const auto is_open = [](const Batch& it) { return !it.is_met(); };
  return !writes_past_interrupts_ && std::ranges::count_if(batches_, is_open) == 1;
}

std::uint64_t WriteComparison::missing_bytes() const {
  std::uint64_t bytes = 0;
  for (const Batch& batch : batches_) bytes += batch.missing;
  return bytes;
}

bool WriteComparison::is_answered(std::uint64_t batch) const {
  return std::ranges::none_of(
      batches_, [&](const Batch& it) { return it.number < batch && it.missing != 0; });
}

std::optional<Finding> WriteComparison::judge(std::uint64_t batch, const Repair& repair) {
  std::optional<Finding> first;
  for (Batch& it : batches_) {
    if (it.number >= batch || it.is_met()) continue;
    if (!first) first = describe(it);
    for (auto& [address, page] : it.pages) {
      for (std::size_t i = 0; i < sparse_page_bytes; ++i) {
        if (page.states[i] != State::missing && page.states[i] != State::wrong) continue;
        it.set_state(page.states[i], State::met);
        if (repair) repair(address + i, page.expected[i]);
      }
    }
  }
  drop_older_met_batches();
  return first;
}

Finding WriteComparison::mismatch(const Cause& cause, std::string rule, std::string message) const {
  return {.kind = Kind::mismatch,
          .rule = std::move(rule) + " of " + names_.device,
          .message = fmt::format("operation {}: {}", cause.operation, message),
          .stack = cause.origin.stack(),
          .thread = cause.origin.thread()};
}

// By the 32-bit word that holds its first byte at fault.
Finding WriteComparison::describe(const Batch& batch) const {
  const State fault = batch.wrong != 0 ? State::wrong : State::missing;
  const auto& [address, page] = *std::ranges::find_if(batch.pages, [&](const auto& entry) {
    return std::ranges::count(entry.second.states, fault) != 0;
  });
  const std::size_t offset = std::ranges::find(page.states, fault) - page.states.begin();
  const std::size_t word = offset / word_bytes * word_bytes;
  std::string expected;
  std::string found;
  for (std::size_t i = word; i < word + word_bytes; ++i) {
    const State state = page.states[i];
    expected.insert(0, state == State::absent ? ".." : byte_text(page.expected[i]));
    found.insert(
        0, state == State::absent || state == State::missing ? ".." : byte_text(page.found[i]));
  }
  const std::string place = board_.place_of(address + word);
  if (fault == State::missing) {
    return mismatch(
        batch.cause, "missing write",
        fmt::format("{} does not write {}, where {} has 0x{}; it lacks {}", names_.device, place,
                    names_.reference, expected, counted(batch.missing, "byte")));
  }
  const std::string when =
      offset == page.first_wrong ? fmt::format("in cycle {}, ", page.cycle_of_first_wrong) : "";
  const std::string lacks =
      batch.missing == 0 ? "" : fmt::format(", and lacks {} more", batch.missing);
  return mismatch(batch.cause, "data",
                  fmt::format("{}{} writes 0x{} to {}, where {} has 0x{}; it has {} wrong{}", when,
                              names_.device, found, place, names_.reference, expected,
                              counted(batch.wrong, "byte"), lacks));
}

}  // namespace presil::soc_board
