// Drives random bits on inputs of a design that carry nothing, so that a design which uses them
// goes wrong.
#pragma once

#include <bit>
#include <vector>

#include "sim/rtl/axi/stalls.h"
#include "sim/rtl/bus/signals.h"

namespace presil::rtl {

class Scrambler {
 public:
  // Of the inputs whose names begin so, but for those of a handshake: "aw", or "rdata".
  Scrambler(const Signals& signals, std::string_view prefix) {
    for (const auto& [name, pin] : signals.bus().signals) {
      if (!pin.is_input || !name.starts_with(prefix) || is_of_handshake(name)) continue;
      for (std::uint64_t& word : signals.values().subspan(pin.first_word, pin.words())) {
        words_.push_back(&word);
      }
    }
  }

  void seed(const StallPlan& plan, std::uint64_t key, Channel channel, Purpose purpose) {
    if (!plan.scrambles) words_.clear();
    bits_ = plan.bits_for(key, channel, purpose);
  }

  // In a run without scrambling, the inputs keep their values.
  void scramble() {
    std::uint64_t bits = bits_.draw();
    for (std::uint64_t* word : words_) {
      *word = bits;
      bits = std::rotl(bits, 23);
    }
    is_scrambled_ = true;
  }

  // Call it before a transfer's payload is set. Signals that the transfer does not set are then 0.
  void clear() {
    if (!is_scrambled_) return;
    for (std::uint64_t* word : words_) *word = 0;
    is_scrambled_ = false;
  }

 private:
  static bool is_of_handshake(std::string_view name) {
    return name.ends_with("valid") || name.ends_with("ready") || name == "psel" ||
           name == "penable";
  }

  std::vector<std::uint64_t*> words_;
  RandomBits bits_;
  bool is_scrambled_ = false;
};

}  // namespace presil::rtl
