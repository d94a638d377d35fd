#include "sim/rtl/bus/handshake.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/base/finding.h"

namespace presil::rtl {

void broken(std::string_view rule, std::string message) {
  throw FinalFinding(
      {.kind = Kind::protocol, .rule = std::string(rule), .message = std::move(message)});
}

Handshake::Handshake(Signals& signals, const std::string& channel)
    : valid(signals(channel + "valid")),
      ready(signals(channel + "ready")),
      signals_(signals),
      channel_(channel) {
  for (const auto& [name, pin] : signals.bus().signals) {
    const bool is_payload = name.starts_with(channel) && !pin.is_input && !name.ends_with("valid");
    if (!is_payload) continue;
    payload_.push_back(pin);
    for (const std::uint64_t& word : signals.values().subspan(pin.first_word, pin.words())) {
      words_.push_back(&word);
    }
  }
  held_.resize(words_.size());
  latest_.resize(words_.size());
}

// One pass compares the payload with what it was, and keeps it for the next cycle.
void Handshake::follow_wait() {
  const std::size_t count = words_.size();
  std::uint64_t changes = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t word = *words_[i];
    changes |= word ^ held_[i];
    latest_[i] = word;
  }
  if (was_waiting_ && (valid == 0 || changes != 0)) [[unlikely]]
    check_held();
  held_.swap(latest_);
  was_waiting_ = valid > ready;
}

// As the end of a sentence, or nothing. A lane of write data that is not strobed may change.
std::string Handshake::change_of(const Pin& pin, std::span<const std::uint64_t> before) const {
  const std::span now = signals_.values().subspan(pin.first_word, pin.words());
  if (std::ranges::equal(now, before)) return "";
  const Pin* write_data = signals_.bus().find("wdata");
  const bool is_write_data = write_data != nullptr && pin.name == write_data->name;
  if (!is_write_data && now.size() == 1) {
    return fmt::format(", from {:#x} to {:#x}", before[0], now[0]);
  }
  const Strobes strobes =
      strobes_of(signals_.bytes("wstrb"), signals_.data_bytes(), lanes(0, signals_.data_bytes()));
  for (std::uint32_t lane = 0; lane < now.size_bytes(); ++lane) {
    const std::byte was = std::as_bytes(before)[lane];
    const std::byte is = std::as_bytes(now)[lane];
    if (was == is || (is_write_data && (strobes & lanes(lane, 1)) == 0)) continue;
    return fmt::format(", from {:#x} to {:#x} in byte {}", std::to_integer<int>(was),
                       std::to_integer<int>(is), lane);
  }
  return "";
}

void Handshake::check_held() const {
  const auto name = [&](const char* signal) { return signals_.name_of(channel_ + signal); };
  if (valid == 0)
    broken("valid fell", fmt::format("{} fell before {} rose", name("valid"), name("ready")));
  std::span<const std::uint64_t> before = held_;
  for (const Pin& pin : payload_) {
    if (const std::string change = change_of(pin, before.first(pin.words())); !change.empty()) {
      broken("payload changed", fmt::format("{} changed while {} was waiting for {}{}", pin.name,
                                            name("valid"), name("ready"), change));
    }
    before = before.subspan(pin.words());
  }
}

void Handshake::check_at_end_of_reset() const {
  if (valid == 0) return;
  broken("reset",
         fmt::format("{} is high at the end of reset", signals_.name_of(channel_ + "valid")));
}

}  // namespace presil::rtl
