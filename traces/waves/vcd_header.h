// The declarations of a VCD file, and the codes by which its value changes name their signals.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "traces/waves/header.h"
#include "traces/waves/tokens.h"

namespace presil::waves {

class Codes {
 public:
  static constexpr Signal none = ~Signal{0};

  [[nodiscard]] Signal find(std::string_view code) const {
    const std::size_t index = index_of(code);
    if (index < by_index_.size()) return by_index_[index];
    const auto found = by_name_.find(code);
    return found == by_name_.end() ? none : found->second;
  }

  void add(std::string_view code, Signal signal);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  // Nearly every simulator counts its codes up in base 94, so most are short enough for a table.
  static std::size_t index_of(std::string_view code) {
    if (code.size() > 3) return none;
    std::size_t index = 0;
    for (std::size_t i = code.size(); i-- != 0;) {
      if (static_cast<unsigned char>(code[i]) > '~') return none;
      index = index * 94 + (code[i] - ' ');
    }
    return index;
  }

  std::vector<Signal> by_index_;
  boost::unordered_flat_map<std::string, Signal, Hash, std::equal_to<>> by_name_;
};

// Reads through $enddefinitions. Throws Error.
Header read_vcd_header(Tokens& tokens, Codes& codes);

// Skips through the next $end.
void skip_section(Tokens& tokens);

}  // namespace presil::waves
