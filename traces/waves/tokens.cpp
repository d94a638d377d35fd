#include "traces/waves/tokens.h"

#include <algorithm>
#include <cstring>

#include "util/os/error.h"

namespace presil::waves {
namespace {

constexpr std::size_t chunk_bytes = 128 << 10;

// Counts in bytes, which compilers turn into SIMD.
std::uint64_t lines_in(const char* first, const char* last) {
  std::uint64_t lines = 0;
  for (; last - first >= 128; first += 128) {
    std::uint8_t some = 0;
    for (int i = 0; i < 128; ++i) some += first[i] == '\n' ? 1 : 0;
    lines += some;
  }
  return lines + std::count(first, last, '\n');
}

}  // namespace

Tokens::Tokens(std::unique_ptr<Source> source) : source_(std::move(source)), buffer_(slack) {
  at_ = whole_ = end_ = buffer_.data();
}

bool Tokens::refill(std::string_view* kept) {
  if (kept != nullptr && kept->data() != kept_.data()) {
    kept_.assign(*kept).append(slack, ' ');
    *kept = std::string_view(kept_).substr(0, kept->size());
  }
  earlier_lines_ += lines_in(buffer_.data(), whole_);
  std::size_t filled = end_ - whole_;
  std::memmove(buffer_.data(), whole_, filled);
  for (std::size_t whole = 0;;) {
    buffer_.resize(std::max(buffer_.size(), filled + chunk_bytes + slack));
    at_ = whole_ = buffer_.data();
    end_ = at_ + filled;
    if (filled > longest) fail("a word is longer than 1 MiB");
    std::size_t count = source_->read(&buffer_[filled], chunk_bytes);
    if (count == 0) {
      if (filled == 0) return false;
      // Any other word could be the start of a longer one.
      if (std::string_view(at_, filled) != "$end") cut_short("in the middle of a line");
      buffer_[filled] = '\n';
      count = 1;
    }
    // What a crash leaves in a file's unwritten blocks would otherwise pass for white space.
    if (const void* zero = std::memchr(&buffer_[filled], 0, count)) {
      at_ = static_cast<const char*>(zero) + 1;
      fail("a zero byte, so this is not a VCD file or is a damaged one");
    }
    for (whole = filled + count; whole > filled && !is_space(buffer_[whole - 1]);) --whole;
    const bool has_space = whole > filled;
    filled += count;
    if (!has_space) continue;
    whole_ = at_ + whole;
    end_ = at_ + filled;
    return true;
  }
}

void Tokens::fail(std::string_view problem) const {
  if (source_->is_fst) throw Error("{}: {}", source_->name, problem);
  const char* first = buffer_.data();
  const std::uint64_t line = earlier_lines_ + lines_in(first, at_ == first ? at_ : at_ - 1) + 1;
  throw Error("{}:{}: {}", source_->name, line, problem);
}

void Tokens::cut_short(std::string_view where) const {
  throw Error("{} is cut short: it ends {}", source_->name, where);
}

std::string Tokens::quoted(std::string_view token) {
  std::string text(token.substr(0, 40));
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + text + (token.size() > 40 ? "...'" : "'");
}

}  // namespace presil::waves
