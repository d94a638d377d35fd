// The ports of any design, and their places in the array of words that carries their values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace presil::rtl {

struct Pin {
  std::string name;
  bool is_input = false;
  unsigned bits = 0;
  std::size_t first_word = 0;

  [[nodiscard]] std::size_t words() const { return (bits + 63) / 64; }
};

class PinList {
 public:
  // No port has this word. It is nonzero while the design's assertions are to count.
  static constexpr std::size_t assertions_word = 0;

  void add(std::string name, bool is_input, unsigned bits);

  // A line for each port, as a built design holds them.
  [[nodiscard]] std::string text() const;
  static PinList from_text(std::string_view text);

  [[nodiscard]] const std::vector<Pin>& all() const { return pins_; }
  [[nodiscard]] std::size_t words() const { return words_; }

 private:
  std::vector<Pin> pins_;
  std::size_t words_ = assertions_word + 1;
};

}  // namespace presil::rtl
