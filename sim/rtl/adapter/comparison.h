// Holds the RTL's output against the model's, element by element and bit for bit.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

namespace presil::rtl {

class Comparison {
 public:
  // Gives the text of the element with that index.
  using Show = std::function<std::string(const std::byte* elements, std::size_t index)>;

  Comparison(const std::byte* rtl, const std::byte* model, std::size_t element_bytes)
      : rtl_(rtl), model_(model), element_bytes_(element_bytes) {}

  // Compares a run of elements; call it for each, in order. An element cannot differ if
  // `was_written` is false for the offset of its first byte.
  template <typename WasWritten>
  void add(std::size_t offset, std::size_t bytes, WasWritten was_written) {
    bytes_ += bytes;
    if (std::memcmp(rtl_ + offset, model_ + offset, bytes) == 0) return;
    for (std::size_t at = offset; at < offset + bytes; at += element_bytes_) {
      if (std::memcmp(rtl_ + at, model_ + at, element_bytes_) == 0 || !was_written(at)) continue;
      if (differences_ == 0) first_ = at / element_bytes_;
      ++differences_;
    }
  }

  [[nodiscard]] bool differs() const { return differences_ != 0; }
  // The index of the first element that differs.
  [[nodiscard]] std::size_t first() const { return first_; }

  // A finding's message. `place` and `inputs` describe the first element that differs.
  [[nodiscard]] std::string text(std::string_view place, std::string_view inputs,
                                 const Show& show) const;

 private:
  const std::byte* rtl_;
  const std::byte* model_;
  std::size_t element_bytes_;
  std::size_t bytes_ = 0;
  std::size_t differences_ = 0;
  std::size_t first_ = 0;
};

}  // namespace presil::rtl
