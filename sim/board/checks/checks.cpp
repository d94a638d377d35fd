#include "sim/board/checks/checks.h"

#include "models/fpga/layers/command.h"
#include "sim/board/checks/addresses.h"
#include "sim/board/checks/layer_warnings.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t cache_line_bytes = 64;  // of the Cortex-A53 in a Zynq UltraScale+
// The furthest that a string function's load lies beyond the last byte that it wants.
constexpr std::uint64_t longest_over_read = 256;
// A network reads its weights again and again, and one trap costs less than comparing them each
// time.
constexpr std::uint64_t layers_before_watching = 2;
constexpr std::uint64_t smallest_watched_buffer = 32 << 10;

Strided rows_within(const Buffer& buffer, const Operand& operand) {
  Strided rows = rows_of(operand, buffer.allocation().physical.begin);
  rows.extent.end = std::min(rows.extent.end, buffer.asked().end);
  return rows;
}

// A rewritten range has some bytes that keep their value, so only a sparse one gets its count.
std::string unflushed_text(Buffer& buffer, Range range) {
  const std::uint64_t count = buffer.count_unflushed(range);
  return fmt::format("{}{} of {}",
                     8 * count < range.size() ? fmt::format("{} bytes within ", count) : "",
                     bytes_text(range), buffer.allocation().name());
}

const char* advice_on_unwritten(const Operation& operation, const Operand& input) {
  if (operation.engine == Engine::conv && input.name == "image" && input.type() == Type::int8) {
    return "fill and flush the whole image, with zeros in its row padding, which this engine may "
           "read";
  }
  return "fill and flush the whole input; new device memory is not zeroed";
}

Range first_stale_in(const Buffer& buffer, Range within) {
  return buffer.stale().first_run(within & buffer.asked());
}

}  // namespace

Range lines_of(Range bytes) {
  if (bytes.empty()) return {};
  return {bytes.begin / cache_line_bytes * cache_line_bytes, round_up(bytes.end, cache_line_bytes)};
}

Range stale_bytes_read(const Buffer& buffer, Range range, link::BytesUsed used) {
  const Range read = first_stale_in(buffer, range);
  if (used == link::BytesUsed::first && read.begin != range.begin) return {};
  if (used == link::BytesUsed::unknown && !read.empty()) {
    const std::uint64_t back = std::min(longest_over_read, range.begin % page_bytes);
    const Range near = Range{range.begin - back, range.end} & buffer.asked();
    if (first_stale_in(buffer, near) != near) return {};
  }
  return read;
}

void Checks::on_allocate(Buffer& buffer) {
  states_.try_emplace(buffer.allocation().number, State{.unwritten = Unwritten(buffer)});
}

void Checks::report_unflushed(Buffer& buffer, Range range, const std::string& action,
                              std::string_view rule, std::string fix) {
  const Allocation& allocation = buffer.allocation();
  const auto [key, last] = state_of(buffer).history.why_unflushed(allocation, range);
  report_({.kind = Kind::missing_flush,
           .rule = fmt::format("{} {}", rule, key),
           .message = fmt::format("{} {}, which the CPU wrote and did not flush", action,
                                  unflushed_text(buffer, range)),
           .fix = std::move(fix),
           .others = {allocated(allocation), last}});
}

void Checks::on_flush(const Buffer& buffer, Range range, const Origin& origin) {
  state_of(buffer).history.flushed(range, origin);
  state_of(buffer).layers_since_flush = 0;
}

void Checks::on_flush_during(const Job& job, Buffer& buffer, Range range) {
  const auto check = [&](const Operand& operand) {
    if (buffers_.at(operand.address) != &buffer) return;
    const Range changed = buffer.unflushed(rows_within(buffer, operand), range);
    if (changed.empty()) return;
    report_({.kind = Kind::busy,
             .message = fmt::format("a flush changes {} of {} while {} is still using them",
                                    bytes_text(changed), buffer.allocation().name(),
                                    name_of(job.operation, operand)),
             .fix = "wait for the operation's interrupt, or fill another buffer meanwhile",
             .others = {started(job), allocated(buffer.allocation())}});
  };
  std::ranges::for_each(job.operation.inputs(), check);
  check(job.operation.output);
}

void Checks::on_invalidate(Buffer& buffer, Range range, const Origin& origin, const Job* pending) {
  if (const Range lost = buffer.unflushed({range & buffer.asked()}); !lost.empty()) {
    report_unflushed(buffer, lost, "an invalidate throws away", "discarded",
                     "flush them first, or invalidate only what the device wrote");
  }
  state_of(buffer).history.invalidated(range, origin, last_operation_, pending);
}

bool Checks::check_input(const Operation& operation, const Operand& input, Buffer& buffer) {
  const Strided rows = rows_within(buffer, input);
  if (const Range unflushed = buffer.unflushed(rows); !unflushed.empty()) {
    report_unflushed(buffer, unflushed, name_of(operation, input) + " reads", input.name,
                     "flush the whole input after the last write to it, before the command");
    return false;
  }
  if (operation.layer && ++state_of(buffer).layers_since_flush == layers_before_watching &&
      buffer.asked().size() >= smallest_watched_buffer) {
    buffer.watch_for_writes();
  }
  // The bypass and the int8 add run over padded rows as over one flat array.
  const bool flat = operation.engine == Engine::bypass ||
                    (operation.engine == Engine::ew_add && input.type() == Type::int8);
  const std::uint32_t row_alignment = row_alignment_of(interface_);
  if (const auto run = state_of(buffer).unwritten.first_in(rows, input.element_bytes,
                                                           flat ? row_alignment : 0)) {
    report_(
        {.kind = Kind::uninitialized,
         .rule = fmt::format("{} {}", input.name, mark_of(buffer.allocation().allocated)),
         .message = fmt::format("{} reads {} of {}, which nobody wrote", name_of(operation, input),
                                bytes_text(*run), buffer.allocation().name()),
         .fix = advice_on_unwritten(operation, input),
         .others = {allocated(buffer.allocation())}});
  }
  return true;
}

bool Checks::on_start(const Job& job) {
  const Operation& operation = job.operation;
  last_operation_ = operation.number;
  if (operation.layer) warn_about_layer(operation, *operation.layer, report_);
  Buffer* output = buffers_.at(operation.output.address);
  bool in_place = false;
  bool flushed = true;
  for (const Operand& input : operation.inputs()) {
    Buffer* buffer = buffers_.at(input.address);
    if (buffer == nullptr) continue;
    flushed &= check_input(operation, input, *buffer);
    if (buffer != output) continue;
    in_place |= input.address == operation.output.address;
    if (auto problem = overlap_problem(*buffer, operation, input)) report_(std::move(*problem));
  }
  if (output == nullptr) return flushed;
  const Strided rows = rows_within(*output, operation.output);
  if (const Range lost = in_place ? Range{} : output->unflushed(rows); !lost.empty()) {
    report_unflushed(*output, lost, name_of(operation) + " writes over", "overwritten",
                     "flush the output before the command, or do not write to it: a dirty cache "
                     "line can land on top of the result");
  }
  check_lines_at_ends(job, *output);
  state_of(*output).unwritten.device_wrote(rows.extent);
  return flushed;
}

void Checks::on_finish(const Job& job) {
  for (const Operand& input : job.operation.inputs()) {
    Buffer* buffer = buffers_.at(input.address);
    const Range changed =
        buffer != nullptr ? buffer->unflushed(rows_within(*buffer, input)) : Range{};
    if (changed.empty()) continue;
    return report_(
        {.kind = Kind::busy,
         .rule = fmt::format("input {}", mark_of(buffer->allocation().allocated)),
         .message = fmt::format("the CPU wrote {} while {} was reading them",
                                unflushed_text(*buffer, changed), name_of(job.operation, input)),
         .fix = "wait for the operation's interrupt, or fill another buffer meanwhile: the "
                "cache may write a line back at any time",
         .others = {started(job), allocated(buffer->allocation())}});
  }
}

void Checks::on_cpu_write(const Buffer& buffer, Range range) {
  const Range written = first_stale_in(buffer, range);
  if (written.empty() || buffer.stale().writer(written.begin).finished) return;
  const Job& writer = buffer.stale().writer(written.begin);
  report_(
      {.kind = Kind::busy,
       .message =
           fmt::format("the CPU writes {} of {}, which {} is still writing", bytes_text(written),
                       buffer.allocation().name(), name_of(writer.operation)),
       .fix = "wait for the operation's interrupt, and invalidate its output, before changing it",
       .others = {started(writer), allocated(buffer.allocation())}});
}

void Checks::report_shared_line(const Job& job, const Buffer& output, Range dirty,
                                std::string_view deed) {
  report_({.kind = Kind::busy,
           .severity = Severity::warning,
           .rule = "cache line",
           .message = fmt::format("the CPU {} {} of {}, in a {}-byte cache line that {} writes too",
                                  deed, bytes_text(dirty), output.allocation().name(),
                                  cache_line_bytes, name_of(job.operation)),
           .fix = "give the output cache lines of its own: the cache writes a whole line back, on "
                  "top of the result",
           .others = {started(job), allocated(output.allocation())}});
}

void Checks::check_lines_at_ends(const Job& job, Buffer& output) {
  const Range extent = rows_within(output, job.operation.output).extent;
  const Range lines = lines_of(extent) & output.asked();
  for (const Range beside : {Range{lines.begin, extent.begin}, Range{extent.end, lines.end}}) {
    if (lines.empty() || beside.empty()) continue;
    const Range dirty = output.unflushed({beside});
    if (!dirty.empty()) report_shared_line(job, output, dirty, "wrote and did not flush");
  }
}

void Checks::on_cpu_write_during(const Job& job, const Buffer& buffer, Range range) {
  if (buffers_.at(job.operation.output.address) != &buffer) return;
  const Strided rows = rows_within(buffer, job.operation.output);
  const bool shares_only_a_line =
      rows.first_run(range).empty() && !rows.first_run(lines_of(range)).empty();
  if (shares_only_a_line) report_shared_line(job, buffer, range, "writes");
}

bool Checks::on_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used) {
  const Range read = stale_bytes_read(buffer, range, used);
  if (read.empty()) return false;
  const Allocation& allocation = buffer.allocation();
  const Job& writer = buffer.stale().writer(read.begin);
  const CacheHistory& history = state_of(buffer).history;
  const auto [key, last] = history.why_stale(allocation, read, writer);
  const bool lucky = history.was_lucky(read, writer);
  report_(
      {.kind = Kind::missing_invalidate,
       .severity = lucky ? Severity::warning : Severity::error,
       .rule = key,
       .message = fmt::format("the CPU reads {} of {}, which {} {}", bytes_text(read),
                              allocation.name(), name_of(writer.operation),
                              lucky ? "happened to finish in time; on a board it may not have"
                              : writer.finished ? "wrote, without an invalidate: it gets old data"
                                                : "is still writing"),
       .fix = "wait for the operation, then invalidate the whole output before reading it",
       .others = {started(writer), allocated(allocation), last}});
  return true;
}

}  // namespace presil::fpga
