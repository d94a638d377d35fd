#include "traces/waves/reader.h"

#include <fmt/format.h>
#include <fstapi.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "traces/waves/vcd_header.h"

namespace presil::waves {
namespace {

constexpr std::string_view states = "01xzuwlh-";

// Reads up to 15 bytes past the end.
bool is_binary(std::string_view value) {
  for (std::size_t at = 0;; at += 16) {
    const __m128i text = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&value[at]));
    const unsigned digits =
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_or_si128(text, _mm_set1_epi8(1)), _mm_set1_epi8('1')));
    const std::size_t run = std::countr_one(digits);
    if (at + run >= value.size()) return true;
    if (run < 16) return false;
  }
}

// For the short values that most are, a call of memcpy costs more than the copy.
void copy(char* to, const char* from, std::size_t count) {
  const auto both_ends = [&](auto width) {
    std::memcpy(to, from, width);
    std::memcpy(to + count - width, from + count - width, width);
  };
  if (count < 4) {
    to[0] = from[0], to[count / 2] = from[count / 2], to[count - 1] = from[count - 1];
  } else if (count < 8) {
    both_ends(std::integral_constant<std::size_t, 4>());
  } else if (count <= 16) {
    both_ends(std::integral_constant<std::size_t, 8>());
  } else if (count <= 32) {
    both_ends(std::integral_constant<std::size_t, 16>());
  } else {
    std::memcpy(to, from, count);
  }
}

}  // namespace

struct Reader::Text {
  Tokens tokens;
  Codes codes;
};

Reader::Reader(std::unique_ptr<Source> source)
    : text_(new Text{Tokens(std::move(source))}),
      header_(read_vcd_header(text_->tokens, text_->codes)),
      changed_(header_.shapes.size() + 1) {
  slots_.reserve(header_.shapes.size());
  for (const Shape& shape : header_.shapes) {
    const std::size_t at = shape.bits != 0 ? bits_.size() : texts_.size();
    slots_.push_back({static_cast<std::uint32_t>(at), shape.bits});
    bits_.append(shape.bits, 'x');
    if (shape.bits == 0) texts_.emplace_back(shape.type == Type::real ? "nan" : "");
  }
  // Values that come before any time are at 0.
  while ((unread_ = text_->tokens.next()) == "$comment") skip_section(text_->tokens);
  if (!unread_.empty()) next_time_ = unread_[0] == '#' ? time_in(unread_) : 0;
}

Reader::~Reader() = default;

const Source& Reader::source() const { return text_->tokens.source(); }

bool Reader::step() {
  changes_ = 0;
  if (!next_time_) return false;
  time_ = *next_time_;
  ++steps_;
  if (read_changes()) return true;
  if (in_dump_section_) text_->tokens.cut_short("inside a section that has no $end");
  next_time_.reset();
  return true;
}

// False at the end of the file.
bool Reader::read_changes() {
  Tokens& tokens = text_->tokens;
  std::string_view token = unread_.empty() ? tokens.next() : std::exchange(unread_, {});
  for (; !token.empty(); token = tokens.next()) {
    const char kind = static_cast<char>(token[0] | 0x20);
    std::string_view value = token.substr(1);
    if (kind == 'b') {
      const std::string_view code = tokens.next(&value);
      store(code, value);
    } else if (kind == '0' || kind == '1' || states.find(kind) != std::string_view::npos) {
      // The standard has no space after a single bit, but some files do.
      token = token.substr(0, 1);
      const std::string_view code = value.empty() ? tokens.next(&token) : value;
      store(code, token);
    } else if (kind == '#') {
      const std::uint64_t time = time_in(token);
      in_dump_section_ = false;
      if (time < time_) tokens.fail(fmt::format("time goes back, from {} to {}", time_, time));
      next_time_ = time;
      if (time > time_) return true;
    } else if (kind == 'r' || kind == 's') {
      const std::string_view code = tokens.next(&value);
      store_text(code, kind, value);
    } else if (token == "$end" || token.starts_with("$dump")) {
      in_dump_section_ = token != "$end";
    } else if (token == "$var" || token == "$scope" || token == "$enddefinitions") {
      tokens.fail("a declaration comes after $enddefinitions");
    } else if (kind == '$') {
      skip_section(tokens);
    } else {
      tokens.fail(kind == 'p' ? "extended VCD, from $dumpports, is not supported"
                              : Tokens::quoted(token) + " is not a time or a value change");
    }
  }
  return false;
}

std::uint64_t Reader::time_in(std::string_view token) const {
  std::uint64_t time = 0;
  const auto [stop, error] = std::from_chars(token.begin() + 1, token.end(), time);
  const std::string_view rest(stop, token.end());
  const bool whole =
      rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == std::string_view::npos);
  if (error != std::errc() || !whole) {
    text_->tokens.fail(Tokens::quoted(token) + " is not a whole number of ticks below 2^64");
  }
  return time;
}

inline Signal Reader::touch(std::string_view code) {
  const Signal signal = text_->codes.find(code);
  if (signal == Codes::none) [[unlikely]] {
    if (code.empty()) text_->tokens.cut_short("in the middle of a value change");
    text_->tokens.fail("no variable has the code " + Tokens::quoted(code));
  }
  changed_[changes_] = signal;
  changes_ += std::exchange(slots_[signal].step, steps_) != steps_ ? 1 : 0;
  return signal;
}

inline void Reader::store(std::string_view code, std::string_view value) {
  const Slot& slot = slots_[touch(code)];
  if (value.size() - 1 >= slot.bits || !is_binary(value)) return store_unusual(slot, value);
  const std::size_t zeros = slot.bits - value.size();
  if (zeros != 0) std::memset(&bits_[slot.at], '0', zeros);
  copy(&bits_[slot.at + zeros], value.data(), value.size());
}

void Reader::store_unusual(const Slot& slot, std::string_view value) {
  const Tokens& tokens = text_->tokens;
  if (slot.bits == 0) {
    // While dumping is off a real is x, and a variable of no bits has no value to give.
    if (value.size() > 1) texts_[slot.at] = value;
    if (value == "x" || value == "X") texts_[slot.at] = "nan";
    return;
  }
  const std::string_view given = value;
  if (value.starts_with("0b")) value.remove_prefix(2);  // as PyMTL writes them
  while (value.size() > slot.bits &&
         (value[0] == '0' || (value[0] == value[1] && value[0] != '1'))) {
    value.remove_prefix(1);
  }
  if (value.empty() || value.size() > slot.bits) {
    tokens.fail(fmt::format("the value {} does not fit a variable of {} bits",
                            Tokens::quoted(given), slot.bits));
  }
  char* to = &bits_[slot.at + slot.bits - value.size()];
  for (std::size_t i = 0; i < value.size(); ++i) {
    to[i] = static_cast<char>(value[i] | 0x20);
    if (states.find(to[i]) != std::string_view::npos) continue;
    tokens.fail(
        fmt::format("the value {} has a digit other than {}", Tokens::quoted(given), states));
  }
  std::memset(&bits_[slot.at], to[0] == '1' ? '0' : to[0], slot.bits - value.size());
}

void Reader::store_text(std::string_view code, char kind, std::string_view value) {
  const Slot& slot = slots_[touch(code)];
  if (slot.bits != 0) {
    text_->tokens.fail(fmt::format("the variable with the code {} has bits, but is given a {}",
                                   Tokens::quoted(code), kind == 'r' ? "real" : "string"));
  }
  std::string& text = texts_[slot.at] = value;
  if (kind == 's') {
    // The library reads up to three bytes after a backslash, wherever that stands.
    text.append(3, '\0');
    auto* bytes = reinterpret_cast<unsigned char*>(text.data());
    text.resize(fstUtilityEscToBin(bytes, bytes, static_cast<int>(value.size())));
    return;
  }
  char* stop = nullptr;
  const double real = std::strtod(text.c_str(), &stop);
  if (text.empty() || *stop != '\0') text_->tokens.fail(Tokens::quoted(value) + " is not a real");
  text = std::isnan(real) ? "nan" : fmt::to_string(real);
}

}  // namespace presil::waves
