#include "sim/board/device/board.h"

#include <cerrno>

#include "models/fpga/board_file/board.h"
#include "models/fpga/register_map.h"
#include "sim/board/checks/addresses.h"
#include "sim/rtl/adapter/engine_choice.h"

namespace presil::fpga {
namespace {

std::size_t index_of(const Operation& operation) {
  return static_cast<std::size_t>(operation.engine);
}

bool is_using(const std::shared_ptr<Job>& job, const Allocation& allocation) {
  if (!job || job->finished) return false;
  const auto touches = [&](const Operand& operand) {
    return !(allocation.physical & range_at(operand.address, operand.extent())).empty();
  };
  return touches(job->operation.output) || std::ranges::any_of(job->operation.inputs(), touches);
}

}  // namespace

Board::Board(Caller& caller)
    : caller_(caller),
      params_(parse_board(caller.reporter().settings().board)),
      buffers_(BufferTable::for_allocation(range_at(memory_base, params_.memory_bytes)),
               caller.reporter().settings().check,
               [&caller](const Buffer& buffer, Range pages) {
                 caller.processes().guards_changed(buffer, pages);
               }),
      log_(caller, buffers_, [this] { return now_ns(); }),
      injector_(caller) {
  const Settings& settings = caller.reporter().settings();
  if (settings.check) {
    checks_.emplace(buffers_, params_.interface,
                    [this](Finding finding) { caller_.report(std::move(finding)); });
  }
  std::unique_ptr<Core> core = rtl::make_core(params_, settings);
  recorder_ = Recorder::attach(core, params_, caller.reporter(),
                               [this] { return platform_->now_ps() + idle_ns_ * 1000; });
  DeviceMemory& memory = *this;
  Observer& observer = *this;
  platform_ = std::make_unique<Platform>(params_, memory, observer, std::move(core));
}

void Board::name_caller_to_recorder() {
  if (recorder_ != nullptr) recorder_->caller_is(caller_.process()->id, caller_.process()->parent);
}

std::uint64_t Board::read(std::uint32_t offset, std::uint32_t bytes) {
  name_caller_to_recorder();
  std::uint64_t value = platform_->read(offset, bytes);
  if (offset == offset_of("INTERRUPT")) {
    value = injector_.interrupts(value, now_ns());
    for (const std::shared_ptr<Job>& job : jobs_) {
      if (job) job->seen = job->finished;
    }
  }
  if (recorder_ != nullptr) recorder_->cpu_read(offset, bytes, value);
  return value;
}

void Board::write(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes) {
  name_caller_to_recorder();
  if (checks_) last_writes_.on_write(offset, caller_.origin());
  platform_->write(offset, value, bytes);
  if (recorder_ != nullptr) recorder_->cpu_wrote({offset, value, bytes});
}

void Board::pass(std::uint64_t ns) {
  if (platform_->busy()) return platform_->advance(ns);
  idle_ns_ += ns;
  platform_->pass_idle_time(ns);
}

bool Board::is_next_to_end_clocked() const {
  if (!platform_->is_clocked()) return false;
  const Operation* next = nullptr;
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (!job || job->finished) continue;
    if (next == nullptr || job->operation.number < next->number) next = &job->operation;
  }
  return next == nullptr || info(next->engine).has_rtl;
}

void Board::finish_all() {
  while (platform_->busy()) platform_->finish_next();
}

void Board::on_fork(const Process& child) {
  if (recorder_ != nullptr) recorder_->forked(child.id, child.parent);
}

const BufferMap& Board::map_of(Space space) const {
  return space == Space::physical ? buffers_.physical() : caller_.space().buffers();
}

Buffer* Board::allocate(std::uint64_t bytes) {
  ++activity_;
  if (injector_.fail_allocation()) return nullptr;
  Buffer* buffer = buffers_.allocate(bytes, caller_.space().lost_slots(), caller_.origin());
  if (buffer != nullptr && checks_) checks_->on_allocate(*buffer);
  return buffer;
}

void Board::free(Buffer& buffer) {
  const Allocation& allocation = buffer.allocation();
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (!checks_ || !is_using(job, allocation)) continue;
    caller_.report({.kind = Kind::busy,
                    .message = fmt::format("{} is freed while {} is still using it",
                                           allocation.name(), name_of(job->operation)),
                    .fix = "wait for the operation's interrupt before freeing its buffers",
                    .others = {started(*job), allocated(allocation)}});
  }
  release(buffer, caller_.origin());
}

void Board::free_after_process(Buffer& buffer) { release(buffer, {}); }

void Board::release(Buffer& buffer, const Origin& origin) {
  ++activity_;
  const Allocation& allocation = buffer.allocation();
  for (const std::shared_ptr<Job>& job : jobs_) {
    while (is_using(job, allocation)) platform_->finish_next();
  }
  if (checks_) checks_->on_free(buffer);
  platform_->forget(allocation.physical.begin, allocation.physical.size());
  buffers_.free(buffer, origin);
}

// Until the program has seen an operation's end, a board may still be writing its output. So with
// checks that stays watched.
void Board::invalidate_range(Buffer& buffer, Range range) {
  const std::uint64_t origin = buffer.allocation().physical.begin;
  const auto pending_part = [&](const std::shared_ptr<Job>& job) {
    if (!checks_ || !job || job->seen || buffers_.at(job->operation.output.address) != &buffer)
      return Range{};
    return range & rows_of(job->operation.output, origin).extent;
  };
  const auto* pending =
      std::ranges::find_if(jobs_, [&](const auto& job) { return !pending_part(job).empty(); });
  if (checks_)
    checks_->on_invalidate(buffer, range, caller_.origin(),
                           pending != jobs_.end() ? pending->get() : nullptr);
  buffer.invalidate(range);
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (!pending_part(job).empty()) mark_output(job);
  }
}

long Board::maintain_cache(bool flush, Space space, std::uint64_t address, std::uint64_t bytes) {
  ++activity_;
  const char* name = flush ? "flush" : "invalidate";
  log_.call(
      [&] { return fmt::format("{} {}, {} bytes", name, place(map_of(space), address), bytes); });
  if (checks_) {
    const auto action = [&] { return flush ? "a flush covers" : "an invalidate covers"; };
    if (auto problem = address_problem(map_of(space), address, bytes, action)) {
      if (space == Space::physical && problem->kind == Kind::bad_address) {
        problem->fix = fmt::format(
            "pass an offset into device memory: the physical address that VM2PHY gives, less {:#x}",
            memory_base);
      }
      caller_.report(std::move(*problem));
    }
  }
  const auto [buffer, begin] = map_of(space).find(address);
  if (buffer == nullptr) return bytes == 0 ? 0 : -EINVAL;
  const Range range = Range{begin, begin + std::min(bytes, buffer->all().end)} & buffer->all();
  if (flush) {
    if (checks_) checks_->on_flush(*buffer, range, caller_.origin());
    for (const std::shared_ptr<Job>& job : jobs_) {
      if (checks_ && job && !job->finished) checks_->on_flush_during(*job, *buffer, range);
    }
    buffer->flush(range);
  } else {
    invalidate_range(*buffer, range);
  }
  pass(range.size() * params_.cache_ns_per_kib / 1024);
  return 0;
}

long Board::flush(Space space, std::uint64_t address, std::uint64_t bytes) {
  return maintain_cache(true, space, address, bytes);
}

long Board::invalidate(Space space, std::uint64_t address, std::uint64_t bytes) {
  return maintain_cache(false, space, address, bytes);
}

void Board::check_cpu_write(const Buffer& buffer, Range range) {
  if (!checks_) return;
  checks_->on_cpu_write(buffer, range);
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job && !job->seen) checks_->on_cpu_write_during(*job, buffer, range);
  }
}

std::span<std::byte> Board::resolve(std::uint64_t address) {
  const Buffer* buffer = buffers_.at(address);
  if (buffer == nullptr || injector_.refuses(address)) return {};
  return std::span(buffer->device_view(), buffer->all().size())
      .subspan(address - buffer->allocation().physical.begin);
}

// An operand that leaves its buffer's pages yields no result, so that is reported in every mode.
void Board::check_operand(const Operation& operation, const Operand& operand, const char* verb) {
  if (!checks_ && resolve(operand.address).size() >= operand.extent()) return;
  const auto action = [&] { return fmt::format("{} {}", name_of(operation, operand), verb); };
  if (auto problem =
          address_problem(buffers_.physical(), operand.address, operand.extent(), action)) {
    problem->rule = operand.name;
    caller_.report(std::move(*problem));
  }
}

Buffer* Board::mark_output(const std::shared_ptr<Job>& job) {
  const Operand& output = job->operation.output;
  Buffer* buffer = buffers_.at(output.address);
  if (buffer == nullptr) return nullptr;
  Strided rows = rows_of(output, buffer->allocation().physical.begin);
  rows.extent = rows.extent & buffer->all();
  buffer->device_writes(rows, job);
  return buffer;
}

// A network's parameters are written when it is loaded, and a board's cache has evicted them by the
// time that they are used. So those that the driver never flushes arrive all the same.
void Board::evict_parameters(const Operation& operation) {
  for (const Operand& parameters : operation.inputs().subspan(1)) {
    Buffer* buffer = buffers_.at(parameters.address);
    if (buffer != nullptr && !buffer->was_ever_flushed()) buffer->flush(buffer->all());
  }
}

void Board::on_start(const Operation& operation) {
  ++activity_;
  const auto job = std::make_shared<Job>(Job{operation, caller_.origin()});
  jobs_[index_of(operation)] = job;
  counts_.started(operation);
  log_.event([&] { return "  start " + log_.describe(operation); });

  for (const Operand& input : operation.inputs()) check_operand(operation, input, "reads");
  check_operand(operation, operation.output, "writes");
  if (checks_) {
    recheck_after_[index_of(operation)] = checks_->on_start(*job) ? caller_.entries() : ~0ULL;
    mark_output(job);  // so that reading it early traps too
  }
  if (operation.layer) evict_parameters(operation);
  injector_.on_start(operation, *platform_);
}

void Board::on_finish(const Operation& operation, std::uint64_t cycles, bool bus_error) {
  ++activity_;
  const std::shared_ptr<Job>& job = jobs_[index_of(operation)];
  if (checks_ && caller_.entries() > recheck_after_[index_of(operation)]) checks_->on_finish(*job);
  job->finished = true;
  counts_.took(operation, cycles);
  log_.event([&] {
    return fmt::format("  finish {} after {} cycles{}", name_of(operation), cycles,
                       bus_error ? ", with a bus error" : "");
  });
  injector_.on_finish(operation, mark_output(job), now_ns());
}

void Board::on_finding(Finding finding, std::uint64_t operation) {
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (!job) continue;
    if (job->operation.number == operation) {
      finding.stack = job->started.stack();
      finding.thread = job->started.thread();
    }
    if (finding.kind == Kind::busy && !job->finished) finding.others.push_back(started(*job));
  }
  if (checks_) last_writes_.explain(finding);
  if (finding.final) caller_.end_run(std::move(finding));
  const bool about_driver = finding.kind == Kind::bad_register || finding.kind == Kind::busy;
  if (checks_ || !about_driver) caller_.report(std::move(finding));
}

}  // namespace presil::fpga
