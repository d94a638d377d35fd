#include "sim/board/soc/dma_memory.h"

#include "sim/board/checks/checks.h"

namespace presil::soc_board {
namespace {

using fpga::bytes_text;
using fpga::lines_of;
using fpga::page_bytes;
using fpga::rebased;

// A design may read this far beyond what it was given, and use none of it.
constexpr std::uint64_t prefetched_bursts = 2;

fpga::BufferTable::Sizes sizes_of(const Description& board) {
  constexpr std::uint64_t for_registers = std::uint64_t{1} << 30;
  std::uint64_t bytes = link::huge_page_bytes;
  for (const BufferEntry& buffer : board.buffers) bytes += buffer.size + 2 * link::huge_page_bytes;
  return {.window_bytes = for_registers + 4 * bytes, .buffer_bytes = bytes};
}

std::string_view name_of_direction(std::uint64_t direction) {
  constexpr std::array<std::string_view, 3> names{"both ways", "to the device", "from the device"};
  return names.at(direction);
}

}  // namespace

DmaMemory::DmaMemory(fpga::Caller& caller, const Description& board,
                     std::function<std::string()> now)
    : caller_(caller),
      has_checks_(caller.reporter().settings().check),
      now_(std::move(now)),
      table_(sizes_of(board), has_checks_, [&caller](const Buffer& buffer, Range pages) {
        caller.processes().guards_changed(buffer, pages);
      }) {
  for (const BufferEntry& entry : board.buffers) {
    Buffer& buffer = table_.reserve(entry.address, entry.size);
    buffer.set_label(entry.name);
    buffer.make_coherent();  // until a process maps it through the cache
    buffers_.push_back({&buffer, entry.is_coherent, entry.is_reserved});
  }
}

rtl::Memory& DmaMemory::add_master(std::string name, const Operation& operation) {
  return masters_.emplace_back(*this, std::move(name), operation);
}

void DmaMemory::commit_writes() {
  for (Master& master : masters_) master.commit();
}

void DmaMemory::forget_clean_pages() {
  for (Master& master : masters_) master.clean_read_page = master.clean_written_page = no_page;
}

bool DmaMemory::is_mapped(const Buffer& buffer, bool uncached) const {
  return std::ranges::any_of(caller_.processes().live(), [&](const fpga::Process* process) {
    return std::ranges::any_of(process->space.within({0, ~0ULL}), [&](const fpga::Mapping* it) {
      return it->buffer == &buffer && it->is_uncached == uncached;
    });
  });
}

void DmaMemory::on_map(Buffer& buffer, bool is_cached) {
  State& state = state_of(buffer);
  if (state.is_always_coherent) return;
  const bool is_mixed = is_mapped(buffer, is_cached);
  if (is_cached && !is_mixed) {
    if (!buffer.is_coherent()) return;
    buffer.split_views();
    return watch_stores(buffer, buffer.all());
  }
  const bool loses_writes = !buffer.is_coherent() && !buffer.unflushed({buffer.all()}).empty();
  if (!buffer.is_coherent()) buffer.guards().set(buffer.all(), fpga::Guard::open);
  buffer.make_coherent();
  if (!has_checks_ || (!is_mixed && !loses_writes) || std::exchange(state.has_given_up, true))
    return;
  ++caller_.reporter().counter("gave_up", name_of(Kind::missing_flush), "count");
  caller_.note(fmt::format(
      "note: the checks of syncs gave up on {}, which is mapped both through the cache and past it",
      buffer.allocation().name()));
}

// A store of the value that was there makes its cache line dirty too, as when a program clears a
// new buffer. The views cannot show that, so the first store to each clean page traps.
void DmaMemory::watch_stores(Buffer& buffer, Range clean) {
  if (!has_checks_ || masters_.empty() || clean.empty()) return;
  state_of(buffer).stored.subtract(fpga::interval_of(clean));
  for (const fpga::Interval& pages : buffer.stale().untouched_pages(clean.pages() & buffer.all())) {
    buffer.guards().set(fpga::range_of(pages), fpga::Guard::read_only);
  }
}

void DmaMemory::note_cpu_write(const Buffer& buffer, Range range) {
  if (has_checks_ && !buffer.is_coherent()) state_of(buffer).stored.add(fpga::interval_of(range));
}

Range DmaMemory::first_stored(const Buffer& buffer, Range within) {
  const fpga::IntervalSet& stored = state_of(buffer).stored;
  const auto found = stored.lower_bound(fpga::interval_of(within));
  return found == stored.end() ? Range() : fpga::range_of(*found) & within;
}

// As on arm64: whole lines, and in any direction.
void DmaMemory::sync_for_device(Buffer& buffer, Range range, std::uint64_t direction,
                                const Origin& origin) {
  state_of(buffer).for_device = {true, range, direction, origin};
  if (buffer.is_coherent()) return;
  buffer.flush(lines_of(range));
  watch_stores(buffer, lines_of(range));
}

void DmaMemory::sync_for_cpu(Buffer& buffer, Range range, std::uint64_t direction,
                             const Origin& origin) {
  state_of(buffer).for_cpu = {true, range, direction, origin};
  if (buffer.is_coherent() || direction == SyncSettings::to_device || range.empty()) return;
  // A line that lies only partly inside is written back first.
  const Range lines = lines_of(range);
  if (lines.begin != range.begin) buffer.flush(lines_of({range.begin, range.begin + 1}));
  if (lines.end != range.end) buffer.flush(lines_of({range.end - 1, range.end}));
  if (const Range lost = has_checks_ ? buffer.unflushed({range}) : Range(); !lost.empty()) {
    caller_.report(
        {.kind = Kind::missing_flush,
         .rule = "discarded",
         .message = fmt::format("a sync for the CPU throws away {} of {}, which the CPU wrote",
                                bytes_text(lost), buffer.allocation().name()),
         .fix = "sync them for the device first, or sync only what the device wrote",
         .stack = origin.stack(),
         .thread = origin.thread()});
  }
  buffer.invalidate(lines);
  watch_stores(buffer, lines);
}

namespace {

// Why the latest sync did not help those bytes. `too_early` ends the sentence if it covered them.
RelatedLocation excuse(const auto& sync, const Buffer& buffer, Range bytes, std::string_view whom,
                       std::string_view too_early) {
  if (!sync.was_made) {
    return {
        fmt::format("{} has never been synced for the {}", buffer.allocation().short_name(), whom)};
  }
  const std::string covered = sync.range.empty() ? "no bytes" : bytes_text(sync.range);
  const bool missed = (sync.range & bytes).empty();
  return sync.origin.labelled(fmt::format("its last sync for the {} covered {}{}", whom, covered,
                                          missed ? " only" : too_early));
}

}  // namespace

bool DmaMemory::check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used,
                               bool is_spin) {
  const Range read = has_checks_ ? fpga::stale_bytes_read(buffer, range, used) : Range();
  if (read.empty()) return false;
  const fpga::Job& writer = buffer.stale().writer(read.begin);
  const Sync& sync = state_of(buffer).for_cpu;
  const std::string why = sync.direction == SyncSettings::to_device
                              ? fmt::format(", but its direction was {}, so it did nothing",
                                            name_of_direction(sync.direction))
                              : ", but came before the device wrote";
  Finding finding{
      .kind = Kind::missing_invalidate,
      .rule = buffer.allocation().label,
      .message = fmt::format("the CPU reads {} of {}, which {} wrote, with no sync for the CPU "
                             "since: it gets old data",
                             bytes_text(read), buffer.allocation().name(), writer.operation.name),
      .fix =
          "wait for the device, then sync its output for the CPU; or map the buffer uncached, "
          "with O_SYNC",
      .others = {writer.started.labelled("the device's latest register write was"),
                 excuse(sync, buffer, read, "CPU", why)}};
  if (is_spin) {
    finding.message += ", so this loop never ends";
    caller_.end_run(std::move(finding));
  }
  caller_.report(std::move(finding));
  return true;
}

Finding DmaMemory::stray_access(Range addresses, const std::string& action) const {
  const std::string what =
      fmt::format("{} {} bytes at {:#x}", action, addresses.size(), addresses.begin);
  if (const Buffer* before = table_.at(addresses.begin - page_bytes)) {
    return {.kind = Kind::out_of_bounds,
            .message = fmt::format("{}, past the end of {}", what, before->allocation().name()),
            .fix = "check the length that the device was given, and the buffer's size"};
  }
  // A register of 32 bits keeps the low half of a pointer.
  for (const fpga::Process* process : caller_.processes().live()) {
    for (const fpga::Mapping* mapping : process->space.within({0, ~0ULL})) {
      const std::uint64_t distance = (addresses.begin - mapping->pages.begin) & 0xFFFF'FFFF;
      if (mapping->buffer == nullptr || distance >= mapping->pages.size()) continue;
      return {.kind = Kind::bad_address,
              .rule = "virtual",
              .message = fmt::format(
                  "{}, which is the program's pointer to {} and not its physical address", what,
                  mapping->buffer->allocation().name()),
              .fix = "give the device the buffer's phys_addr from sysfs, plus the offset"};
    }
  }
  return {.kind = Kind::bad_address,
          .message = what + ", which is in no buffer",
          .fix =
              "give the device an address within a buffer's phys_addr and size; for memory at a "
              "fixed address, add a [[buffer]] with that `address` to the board"};
}

std::string DmaMemory::Master::action(std::string_view verb) const {
  return fmt::format("in {}, {} {}", memory_.now_(), name_, verb);
}

// At the driver's line that set the device going.
void DmaMemory::Master::report(Finding finding) const {
  finding.rule += " " + name_;
  finding.stack = operation_.latest_write.stack();
  finding.thread = operation_.latest_write.thread();
  memory_.caller_.report(std::move(finding));
}

// An access outside any buffer yields no result, so that is reported in every mode.
Buffer* DmaMemory::Master::find(Range addresses, std::string_view verb) {
  if (latest_ != nullptr && fpga::holds(latest_->allocation().physical, addresses.begin))
    return latest_;
  latest_ = memory_.table_.at(addresses.begin);
  if (latest_ != nullptr) return latest_;
  Finding finding = memory_.stray_access(addresses, action(verb));
  finding.rule += verb;
  report(std::move(finding));
  return nullptr;
}

// A burst lies within one page, and mostly in that of the one before.
Range DmaMemory::Master::unsynced(Buffer& buffer, Range range, std::uint64_t& clean_page) {
  const std::uint64_t page = (buffer.allocation().physical.begin + range.begin) / page_bytes;
  if (page == clean_page) return {};
  memory_.commit_writes();
  if (!buffer.unflushed({range.pages()}).empty()) return buffer.unflushed({range});
  clean_page = page;
  return {};
}

void DmaMemory::Master::check_read(Buffer& buffer, Range range) {
  const Range dirty = unsynced(buffer, range, clean_read_page);
  if (dirty.empty()) return;
  const Sync& sync = memory_.state_of(buffer).for_device;
  const bool may_be_prefetch = sync.was_made && !sync.range.empty() &&
                               dirty.begin >= sync.range.end &&
                               dirty.end <= sync.range.end + (prefetched_bursts * range.size());
  report(
      {.kind = Kind::missing_flush,
       .severity = may_be_prefetch ? Severity::warning : Severity::error,
       .rule = may_be_prefetch ? "prefetch" : "read",
       .message = fmt::format("{} {} of {}, which the CPU wrote and did not sync for the device{}",
                              action("reads"), bytes_text(dirty), buffer.allocation().name(),
                              may_be_prefetch ? "; that is harmless only if it ignores them" : ""),
       .fix = "sync the whole input for the device after the last write to it, before the command",
       .others = {excuse(sync, buffer, dirty, "device", ", but came before the write")}});
}

const std::byte* DmaMemory::Master::for_reading(Range addresses) {
  Buffer* buffer = find(addresses, "reads");
  if (buffer == nullptr) return nullptr;
  const Range range = rebased(addresses, buffer->allocation().physical.begin, 0);
  if (memory_.has_checks_ && !buffer->is_coherent()) check_read(*buffer, range);
  return buffer->device_view() + range.begin;
}

void DmaMemory::Master::check_write(Buffer& buffer, Range range) {
  Range dirty = unsynced(buffer, range, clean_written_page);
  if (!memory_.first_stored(buffer, range.pages()).empty()) clean_written_page = no_page;
  if (dirty.empty()) dirty = memory_.first_stored(buffer, range);
  if (dirty.empty()) return;
  report(
      {.kind = Kind::missing_flush,
       .rule = "overwritten",
       .message = fmt::format("{} {} of {}, which the CPU wrote and did not sync for the device",
                              action("writes over"), bytes_text(dirty), buffer.allocation().name()),
       .fix = "sync the output for the device before the command, or do not write to it: a dirty "
              "cache line can land on top of the result",
       .others = {excuse(memory_.state_of(buffer).for_device, buffer, dirty, "device",
                         ", but came before the write")}});
}

std::byte* DmaMemory::Master::for_writing(Range addresses) {
  Buffer* buffer = find(addresses, "writes");
  if (buffer == nullptr) return nullptr;
  if (memory_.on_next_write_) std::exchange(memory_.on_next_write_, {})();
  const Range range = rebased(addresses, buffer->allocation().physical.begin, 0);
  if (buffer->is_coherent()) return buffer->device_view() + range.begin;
  const std::uint64_t page = addresses.begin / page_bytes;
  if (memory_.has_checks_ && page != clean_written_page) check_write(*buffer, range);
  if (buffer != written_ || range.begin != run_.end) {
    commit();
    written_ = buffer;
    run_.begin = range.begin;
  }
  run_.end = range.end;
  return buffer->device_view() + range.begin;
}

bool DmaMemory::Master::write(std::uint64_t address, std::span<const std::byte> bytes) {
  std::byte* const place = for_writing({address, address + bytes.size()});
  if (place != nullptr) std::ranges::copy(bytes, place);
  return place != nullptr;
}

void DmaMemory::Master::commit() {
  if (written_ == nullptr) return;
  if (!job_ || job_->operation.number != operation_.number) {
    job_ = std::make_shared<fpga::Job>(
        fpga::Job{.operation = {.number = operation_.number, .name = name_},
                  .started = operation_.latest_write});
  }
  std::exchange(written_, nullptr)->device_writes({run_}, job_);
}

}  // namespace presil::soc_board
