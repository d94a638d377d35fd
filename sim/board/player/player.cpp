#include "sim/board/player/player.h"

#include <algorithm>

#include "models/fpga/scale.h"
#include "sim/board/control/plan.h"
#include "sim/rtl/adapter/engine_choice.h"
#include "sim/rtl/adapter/mixed_core.h"
#include "util/os/error.h"

namespace presil::fpga {
namespace {

// The scale covers all output since its restart, so also that of skipped operations.
class ScaleCarrier final : public CoreWrapper {
 public:
  ScaleCarrier(std::unique_ptr<Core> inner, const std::uint64_t& skipped)
      : CoreWrapper(std::move(inner)), skipped_(skipped) {}

  Result finish(const Operation& operation, MemoryPort& memory) override {
    Result result = CoreWrapper::finish(operation, memory);
    if (skipped_ != scale_after_restart) {
      result.scale = scale_of_larger_magnitude(skipped_, result.scale);
    }
    return result;
  }

 private:
  const std::uint64_t& skipped_;
};

}  // namespace

Player::Player(const Params& params, Reporter& reporter, bool skipping)
    : params_(params), reporter_(reporter), registers_(params.interface) {
  if (!skipping) stop_skipping();
}

void Player::stop_skipping() {
  std::unique_ptr<Core> engine = rtl::make_core(params_, reporter_.settings());
  if (auto* mixed = dynamic_cast<rtl::MixedCore*>(engine.get())) rtl_ = &mixed->rtl();
  core_ = std::make_unique<ScaleCarrier>(std::move(engine), skipped_scale_);
  recorder_ = Recorder::attach(core_, params_, reporter_, [this] { return now_ps_; });
  clocked_ = core_->clocked();
  if (!folded_.empty() || !pending_.empty()) clocked_origin_ps_.reset();
  core_->report_to([this](const Finding& finding, std::uint64_t /*operation*/) {
    reporter_.report(finding);
    if (finding.final) reporter_.end_after_finding();
  });
  for (const PendingWrite& write : std::exchange(folded_, {})) send(write);
  for (const PendingWrite& write : std::exchange(pending_, {})) send(write);
  caller_is(process_, chosen_);
}

void Player::caller_is(const event::Process& process, bool chosen) {
  process_ = process;
  chosen_ = chosen;
  if (recorder_ != nullptr) recorder_->recorded_caller_is(process);
}

void Player::own_scale_is(std::optional<std::uint64_t> scale) {
  if (recorder_ != nullptr) recorder_->recorded_own_scale_is(scale);
}

const Register& Player::register_at(std::uint32_t offset) const {
  const Register* found = find_register(params_.interface, offset);
  if (found == nullptr) {
    throw Error("the recording writes to offset {:#05x}, where board {} has no register", offset,
                params_.name);
  }
  return *found;
}

void Player::send(const PendingWrite& write) {
  if (recorder_ != nullptr) recorder_->recorded_caller_is(write.process);
  core_->write(write.access, write.is_command);
  if (recorder_ != nullptr) recorder_->cpu_wrote(write.access);
}

void Player::write(const RegisterWrite& access) {
  const Register& target = register_at(access.offset);
  const bool is_command = registers_.write(target, access);
  if (is_command) {
    const Decoded command = registers_.take_command(target);
    if (const Finding* finding = std::get_if<Finding>(&command)) {
      throw Error("board {} refuses a command of the recording: {}", params_.name,
                  finding->message);
    }
    if (commanded_.size() == engines.size()) {
      throw Error("the recording commands an engine that is busy");
    }
    commanded_.push_back({std::get<Operation>(command), chosen_});
    if (!chosen_) return;
  }
  if (!skipping()) {
    wait_for_clocked_core();
    send({access, is_command, process_});
    return clock_core();
  }
  pending_.push_back({access, is_command, process_});
  fold_writes();
}

void Player::write_ignored(const RegisterWrite& access) {
  if (recorder_ != nullptr && chosen_) recorder_->cpu_wrote(access);
}

// Of the writes before the oldest command, only each register's last need reach the engine.
void Player::fold_writes() {
  for (; !pending_.empty() && !pending_.front().is_command; pending_.pop_front()) {
    const RegisterWrite& access = pending_.front().access;
    std::erase_if(folded_, [&](const PendingWrite& earlier) {
      return earlier.access.offset == access.offset && earlier.access.bytes <= access.bytes;
    });
    folded_.push_back(pending_.front());
  }
}

std::uint64_t Player::read(std::uint32_t offset, std::uint32_t bytes) {
  const Register* target = find_register(params_.interface, offset);
  wait_for_clocked_core();
  Core* const core = chosen_ ? core_.get() : nullptr;
  const std::uint64_t value = target != nullptr ? registers_.read(*target, offset, bytes, core) : 0;
  if (recorder_ != nullptr && chosen_) recorder_->cpu_read(offset, bytes, value);
  return value;
}

Operation& Player::next_operation() {
  if (commanded_.empty()) throw Error("the recording starts an operation that has no command");
  return commanded_.front().operation;
}

void Player::skip() {
  skipped_a_restart_ |= !skipping() && next_operation().restarts_scale;
  if (commanded_.front().chosen) {
    pending_.pop_front();
    fold_writes();
  }
  commanded_.pop_front();
}

void Player::skipped(const Result& result) {
  registers_.complete(result);
  skipped_scale_ = result.scale;
}

void Player::start(std::uint32_t latency_cycles, std::vector<Window> windows) {
  running_ = next_operation();
  commanded_.pop_front();
  if (running_.restarts_scale) skipped_scale_ = scale_after_restart;
  if (std::exchange(skipped_a_restart_, false)) running_.restarts_scale = true;
  latency_cycles_ = latency_cycles;
  windows_ = std::move(windows);
  counts_.started(running_);
  if (clocked_ != nullptr) clocked_->explain_command(running_, *this);
  cycles_ = core_->start(running_, *this);
  clock_core();
}

Result Player::finish() {
  if (clocked_ != nullptr) clocked_->run_to(ClockedCore::until_operation_ends);
  const Result result = core_->finish(running_, *this);
  cycles_ = result.cycles.value_or(cycles_);
  counts_.took(running_, cycles_);
  return result;
}

void Player::check_control(const event::ControlCheck& check) {
  if (!commanded_.empty()) throw Error("the recording has a control check while an engine is busy");
  if (recorder_ != nullptr) recorder_->control_check_begins(check);
  if (rtl_ != nullptr) control::run_check(check, *rtl_, params_, reporter_);
}

void Player::move_clock(std::uint64_t time_ps) {
  if (time_ps <= now_ps_) return;
  reporter_.simulated_ns() += time_ps / 1000 - now_ps_ / 1000;
  now_ps_ = time_ps;
  if (clocked_ != nullptr && !clocked_origin_ps_) {
    clocked_origin_ps_ = now_ps_ - std::min(now_ps_, clocked_->now_ps());
  }
  clock_core();
}

void Player::clock_core() {
  if (clocked_ != nullptr) clocked_->run_to(now_ps_ - clocked_origin_ps_.value_or(now_ps_));
}

void Player::wait_for_clocked_core() {
  if (clocked_ != nullptr && clocked_origin_ps_)
    move_clock(*clocked_origin_ps_ + clocked_->now_ps());
}

std::span<std::byte> Player::resolve(std::uint64_t address) {
  std::uint64_t end = address;
  for (const Window& window : windows_) {
    if (window.bytes != 0 && address / page_bytes >= window.address / page_bytes) {
      end = std::max(end, (window.address + window.bytes) / page_bytes * page_bytes);
    }
  }
  return {memory_.at(address), end - address};
}

}  // namespace presil::fpga
