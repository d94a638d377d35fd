#include "sim/rtl/adapter/port_digest.h"

#include <algorithm>
#include <utility>

namespace presil::rtl {

PortDigest::PortDigest(const Wiring& wiring, std::span<const std::uint64_t> values)
    : values_(values) {
  for (const std::vector<Bus>* buses : {&wiring.slaves, &wiring.masters}) {
    for (const Bus& bus : *buses) {
      add_channel(bus, "p", "penable", "pready");
      for (const std::string prefix : {"ar", "r", "aw", "w", "b"}) {
        add_channel(bus, prefix, prefix + "valid", prefix + "ready");
      }
    }
  }
}

void PortDigest::add_channel(const Bus& bus, std::string_view prefix, std::string_view valid,
                             std::string_view ready) {
  const auto value_of = [&](std::string_view signal) {
    const Pin* pin = bus.find(signal);
    return pin != nullptr ? &values_[pin->first_word] : nullptr;
  };
  Channel channel{value_of(valid), value_of(ready), bus.is_master};
  if (channel.valid == nullptr) return;
  if (prefix == "w" && bus.is_master && bus.find("wstrb") != nullptr) {
    channel.data = bus.find("wdata");
    channel.strobes = bus.find("wstrb");
  }
  for (const auto& [name, pin] : bus.signals) {
    const bool is_handshake = name == valid || name == ready;
    const bool is_strobed = &pin == channel.data || &pin == channel.strobes;
    if (name.starts_with(prefix) && !pin.is_input && !is_handshake && !is_strobed) {
      channel.payload.push_back(pin);
    }
  }
  channels_.push_back(std::move(channel));
}

void PortDigest::leave_out_slaves() {
  std::erase_if(channels_, [](const Channel& channel) { return !channel.is_of_master; });
}

void PortDigest::add_payload(PinDigest& digest, const Channel& channel) const {
  for (const Pin& pin : channel.payload) {
    for (const std::uint64_t word : values_.subspan(pin.first_word, pin.words())) digest.add(word);
  }
  if (channel.data == nullptr) return;
  constexpr std::size_t words_per_strobe_word = 8;
  for (std::size_t word = 0; word < channel.data->words(); word += words_per_strobe_word) {
    const std::size_t words = std::min(words_per_strobe_word, channel.data->words() - word);
    digest.add_strobed(
        reinterpret_cast<const std::uint8_t*>(&values_[channel.data->first_word + word]),
        values_[channel.strobes->first_word + (word / words_per_strobe_word)],
        words * sizeof(std::uint64_t));
  }
}

// A cycle in which nothing is valid adds nothing, so it does not matter whether it was skipped.
void PortDigest::add_cycle(PinDigest& digest, std::uint64_t cycle, bool is_line_high) {
  if (std::exchange(was_line_high_, is_line_high) != is_line_high) digest.add(~cycle);
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    const Channel& channel = channels_[index];
    if (*channel.valid == 0) continue;
    const bool is_taken = channel.ready == nullptr || *channel.ready != 0;
    digest.add((cycle << 16) | (index << 1) | (is_taken ? 1 : 0));
    if (is_taken) add_payload(digest, channel);
  }
}

}  // namespace presil::rtl
