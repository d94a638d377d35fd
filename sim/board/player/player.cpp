#include "sim/board/player/player.h"

#include <algorithm>

#include "sim/rtl/adapter/engine_choice.h"
#include "util/os/error.h"

namespace presil::fpga {
namespace {

// The scale covers all output since its restart, so also that of skipped operations.
class ScaleCarrier final : public CoreWrapper {
 public:
  ScaleCarrier(std::unique_ptr<Core> inner, std::uint64_t& skipped)
      : CoreWrapper(std::move(inner)), skipped_(skipped) {}

  Result finish(const Operation& operation, MemoryPort& memory) override {
    if (operation.restarts_scale) skipped_ = scale_after_restart;
    Result result = CoreWrapper::finish(operation, memory);
    // The high half grows with the magnitude, and the low half falls.
    const auto rank = [](std::uint64_t scale) { return scale ^ 0xFFFF'FFFF; };
    if (skipped_ != scale_after_restart && rank(skipped_) > rank(result.scale)) {
      result.scale = skipped_;
    }
    return result;
  }

 private:
  std::uint64_t& skipped_;
};

}  // namespace

Player::Player(const Params& params, Reporter& reporter, bool skipping)
    : params_(params),
      reporter_(reporter),
      registers_(params.interface),
      core_(std::make_unique<ScaleCarrier>(rtl::make_core(params, reporter.settings()),
                                           skipped_scale_)),
      recorder_(Recorder::attach(core_, params, reporter, [this] { return now_ps_; })),
      skipping_(skipping) {
  core_->report_to([&reporter](const Finding& finding, std::uint64_t /*operation*/) {
    reporter.report(finding);
    if (finding.final) reporter.end_after_finding();
  });
}

const Register& Player::register_at(std::uint32_t offset) const {
  const Register* found = find_register(params_.interface, offset);
  if (found == nullptr) {
    throw Error("the recording writes to offset {:#05x}, where board {} has no register", offset,
                params_.name);
  }
  return *found;
}

void Player::send(const Held& held) {
  core_->write(held.access, held.is_command);
  if (recorder_ != nullptr) recorder_->cpu_wrote(held.access);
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
    if (commanded_.size() == engines.size())
      throw Error("the recording commands an engine that is busy");
    commanded_.push_back(std::get<Operation>(command));
  }
  if (!skipping_) return send({access, is_command});
  held_.push_back({access, is_command});
  settle();
}

void Player::write_in_vain(const RegisterWrite& access) {
  if (recorder_ != nullptr && !skipping_) recorder_->cpu_wrote(access);
}

void Player::settle() {
  for (; !held_.empty() && !held_.front().is_command; held_.pop_front()) {
    const RegisterWrite& access = held_.front().access;
    std::erase_if(settled_, [&](const RegisterWrite& earlier) {
      return earlier.offset == access.offset && earlier.bytes <= access.bytes;
    });
    settled_.push_back(access);
  }
}

void Player::stop_skipping() {
  skipping_ = false;
  for (const RegisterWrite& access : std::exchange(settled_, {})) send({access, false});
  for (const Held& held : std::exchange(held_, {})) send(held);
}

std::uint64_t Player::read(std::uint32_t offset, std::uint32_t bytes) {
  const Register* target = find_register(params_.interface, offset);
  const std::uint64_t value =
      target != nullptr ? registers_.read(*target, offset, bytes, skipping_ ? nullptr : core_.get())
                        : 0;
  if (recorder_ != nullptr && !skipping_) recorder_->cpu_read(offset, bytes, value);
  return value;
}

Operation& Player::next_operation() {
  if (commanded_.empty()) throw Error("the recording starts an operation that has no command");
  return commanded_.front();
}

void Player::skip() {
  commanded_.pop_front();
  held_.pop_front();
  settle();
}

void Player::skipped(const Result& result) {
  registers_.complete(result);
  skipped_scale_ = result.scale;
}

std::uint64_t Player::start(std::uint32_t latency_cycles, std::vector<Window> windows) {
  running_ = next_operation();
  commanded_.pop_front();
  latency_cycles_ = latency_cycles;
  windows_ = std::move(windows);
  counts_.started(running_);
  const std::uint64_t taken = core_->start(running_, *this);
  counts_.took(running_, taken);
  return taken;
}

Result Player::finish() { return core_->finish(running_, *this); }

void Player::move_clock(std::uint64_t time_ps) {
  if (time_ps <= now_ps_) return;
  reporter_.simulated_ns() += time_ps / 1000 - now_ps_ / 1000;
  now_ps_ = time_ps;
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
