// Splits VCD text at white space, through a buffer of fixed size.
#pragma once

#include <emmintrin.h>

#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "traces/waves/source.h"

namespace presil::waves {

class Tokens {
 public:
  static constexpr std::size_t longest = (1 << 20) + 1;
  // This many bytes after a token may be read.
  static constexpr std::size_t slack = 32;

  explicit Tokens(std::unique_ptr<Source> source);

  // Empty at the end. It stays valid until the next call, as does `kept`, an earlier token.
  std::string_view next(std::string_view* kept = nullptr) {
    for (;; ++at_) {
      if (at_ == whole_ && !refill(kept)) return {};
      if (!is_space(*at_)) break;
    }
    const char* first = at_;
    const char* last = first;
    for (;; last += 16) {
      const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(last));
      const unsigned spaces =
          _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(text, _mm_set1_epi8(' ')), text));
      if (spaces == 0) continue;
      last += std::countr_zero(spaces);
      break;
    }
    at_ = last + 1;
    return {first, last};
  }

  // Throws Error, with the file's name and the line of the last token.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void cut_short(std::string_view where) const;

  // A token as a message can show it.
  static std::string quoted(std::string_view token);

  [[nodiscard]] const Source& source() const { return *source_; }

 private:
  static bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }
  bool refill(std::string_view* kept);

  std::unique_ptr<Source> source_;
  std::vector<char> buffer_;
  const char* at_;
  const char* whole_;  // follows the last white space, so no token before it is cut
  const char* end_;
  std::uint64_t earlier_lines_ = 0;
  std::string kept_;
};

}  // namespace presil::waves
