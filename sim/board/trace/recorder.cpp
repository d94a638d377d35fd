#include "sim/board/trace/recorder.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/fpga/layers/timing.h"
#include "models/fpga/register_map.h"
#include "traces/events/hash.h"

namespace presil::fpga {
namespace {

using Effect = event::Write::Effect;

std::uint64_t digest_of(const Operand& operand, const std::byte* bytes) {
  if (bytes == nullptr || operand.extent() == 0) return 0;
  if (operand.pitch_bytes == operand.row_bytes) return hash_bytes(bytes, operand.extent());
  std::uint64_t digest = 0;
  for (std::uint64_t row = 0; row < operand.rows; ++row) {
    digest = hash_next(digest, hash_bytes(bytes + row * operand.pitch_bytes, operand.row_bytes));
  }
  return digest;
}

}  // namespace

Recorder* Recorder::attach(std::unique_ptr<Core>& core, const Params& params, Reporter& reporter,
                           Clock clock) {
  if (!reporter.settings().events) return nullptr;
  core = std::make_unique<Recorder>(std::move(core), params, reporter, std::move(clock));
  return static_cast<Recorder*>(core.get());
}

Recorder::Recorder(std::unique_ptr<Core> inner, const Params& params, Reporter& reporter,
                   Clock clock)
    : CoreWrapper(std::move(inner)),
      params_(params),
      reporter_(reporter),
      clock_(std::move(clock)),
      sends_data_(reporter.settings().record) {
  if (reporter.settings().digests) coverage_.emplace(params, reporter);
}

void Recorder::begin_access() {
  if (!opened_) {
    opened_ = true;
    reporter_.open_events();
    reporter_.send_board("fpga", params_.name, reporter_.settings().board.text,
                         params_.period_ps());
  }
  if (caller_.process != latest_caller_) {
    latest_caller_ = caller_.process;
    process_ = callers_.switch_to(caller_.process, caller_.parent);
  }
  if (process_ != sent_process_) {
    sent_process_ = process_;
    reporter_.send(process_);
  }
}

std::string_view Recorder::name_of(std::uint32_t offset) {
  const Register* found = find_register(params_.interface, offset);
  if (found != nullptr) return found->name;
  unknown_name_ = fmt::format("{:#05x}", offset);
  return unknown_name_;
}

void Recorder::send(const RegisterWrite& access, Effect effect) {
  reporter_.send(event::Write{clock_(), name_of(access.offset), access.offset, access.bytes,
                              access.value, effect});
}

void Recorder::write(const RegisterWrite& access, bool is_command) {
  begin_access();
  write_came_ = true;
  send(access, is_command ? Effect::command : Effect::stored);
  if (access.offset / register_bytes == offset_of("SCALE_PARAMETER") / register_bytes) {
    own_scales_.wrote_scale(caller_.process);
  }
  if (is_command) {
    own_scales_.commanded(caller_.process);
    callers_.count_command();
    command_times_.push_back(clock_());
  }
  CoreWrapper::write(access, is_command);
}

void Recorder::cpu_wrote(const RegisterWrite& access) {
  if (std::exchange(write_came_, false)) return;
  begin_access();
  send(access, Effect::ignored);
}

void Recorder::cpu_read(std::uint32_t offset, std::uint32_t bytes, std::uint64_t value) {
  begin_access();
  reporter_.send(event::Read{clock_(), name_of(offset), offset, bytes, value});
}

void Recorder::control_check_begins(event::ControlCheck check) {
  begin_access();
  check.time = clock_();
  reporter_.send(check);
}

// Whole pages, since an engine reads whole bursts.
event::Operand Recorder::send_pages(const Operand& operand, MemoryPort& memory, bool with_data) {
  const std::span<const std::byte> found = memory.resolve(operand.address);
  const std::uint64_t skipped = operand.address % page_bytes;
  const std::uint64_t pages = (skipped + operand.extent() + page_bytes - 1) / page_bytes;
  const std::uint64_t mapped = std::min<std::uint64_t>(
      found.size(), std::max<std::uint64_t>(pages, 1) * page_bytes - skipped);
  if (with_data && sends_data_ && mapped != 0) {
    const char* const bytes = reinterpret_cast<const char*>(found.data()) - skipped;
    const std::uint64_t base = operand.address - skipped;
    std::uint64_t run = 0;  // where the pages begin that are still to be sent
    const auto send_up_to = [&](std::uint64_t end) {
      if (end > run) reporter_.send(event::Memory{base + run, {bytes + run, end - run}});
      run = end;
    };
    for (std::uint64_t at = 0; at < skipped + mapped; at += page_bytes) {
      const std::uint64_t digest = hash_bytes(bytes + at, page_bytes);
      const bool known = std::exchange(page_digests_[base + at], digest) == digest;
      if (known || at - run == event::Memory::max_bytes) send_up_to(at);
      if (known) run += page_bytes;
    }
    send_up_to(skipped + mapped);
  }
  return {operand.name, operand, type_names[std::size_t(operand.type())], mapped};
}

std::uint64_t Recorder::start(const Operation& operation, MemoryPort& memory) {
  const std::string function = work_of(operation);
  bus_free_ = std::max(bus_free_, command_times_.front());
  command_times_.pop_front();
  event::Start start{bus_free_, operation.number, operation.name, function,
                     memory.latency_cycles()};
  const std::span<const Operand> inputs = operation.inputs();
  start.x = send_pages(inputs[0], memory, true);
  if (inputs.size() > 1) start.y = send_pages(inputs[1], memory, true);
  start.output = send_pages(operation.output, memory, false);
  if (const std::optional<Layer>& layer = operation.layer) {
    reporter_.send(event::Layer{
        .table = inputs.size() > 2 ? send_pages(inputs[2], memory, true) : event::Operand(),
        .multiply_adds = layer->multiply_adds(),
        .peak_multiply_adds = peak_multiply_adds(*layer, params_.array)});
  }
  const bool is_replay = caller_.process == 0;
  const std::optional<std::uint64_t> own_scale = own_scales_.on_start(operation, memory);
  if (const auto scale = is_replay ? recorded_own_scale_ : own_scale) {
    reporter_.send(event::OwnScale{*scale});
  }
  reporter_.send(start);
  if (coverage_) coverage_->on_start(operation, memory);
  cycles_ = CoreWrapper::start(operation, memory);
  return cycles_;
}

Result Recorder::finish(const Operation& operation, MemoryPort& memory) {
  const Result result = CoreWrapper::finish(operation, memory);
  send_pages(operation.output, memory, true);
  cycles_ = result.cycles.value_or(cycles_);
  bus_free_ += cycles_ * params_.period_ps();
  const std::byte* const output = result.bus_error ? nullptr : memory.map(operation.output);
  reporter_.send(event::Finish{bus_free_, cycles_, result.interrupt, result.scale, result.bus_error,
                               digest_of(operation.output, output), result.pins});
  own_scales_.on_finish(result);
  if (coverage_) coverage_->on_finish(operation, output);
  return result;
}

}  // namespace presil::fpga
