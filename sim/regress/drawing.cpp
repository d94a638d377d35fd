#include "sim/regress/drawing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "sim/regress/markup.h"

namespace presil::regress {
namespace {

using Row = Excerpt::Row;

constexpr double width = 1160;
constexpr double row_height = 19;
constexpr double wave_height = 13;
constexpr double top = 24;
constexpr double letter_width = 6.7;
constexpr int ticks = 6;

std::string hexadecimal(const std::string& bits) {
  std::string digits;
  for (std::size_t end = bits.size(); end != 0; end -= std::min<std::size_t>(end, 4)) {
    const std::string nibble =
        bits.substr(end - std::min<std::size_t>(end, 4), std::min<std::size_t>(end, 4));
    const bool known = nibble.find_first_not_of("01") == std::string::npos;
    digits += known ? "0123456789abcdef"[std::stoi(nibble, nullptr, 2)] : 'x';
  }
  while (digits.size() > 1 && digits.back() == '0') digits.pop_back();
  return {digits.rbegin(), digits.rend()};
}

class Pen {
 public:
  explicit Pen(const Excerpt& excerpt) : excerpt_(excerpt) {
    for (const Row& row : excerpt.rows)
      left_ = std::max(left_, 12 + letter_width * double(row.name.size()));
    left_ = std::min(left_, width / 3);
  }

  std::string draw() {
    const double height = top + row_height * double(excerpt_.rows.size()) + 4;
    say(R"(<svg class="waves" viewBox="0 0 {} {}" role="img" aria-label="waveform">)", width,
        height);
    const std::uint64_t grid =
        excerpt_.grid != 0 ? excerpt_.grid : (excerpt_.end - excerpt_.start) / ticks + 1;
    for (std::uint64_t time = excerpt_.start; time < excerpt_.end; time += grid) {
      say(R"(<path class="grid" d="M{0:.1f} 4V{1}"/><text x="{2:.1f}" y="14">{3:.10g} ns</text>)",
          x(time), height, x(time) + 4, double(time) * double(excerpt_.tick_fs) / 1e6);
    }
    double y = top;
    for (const Row& row : excerpt_.rows) draw(row, std::exchange(y, y + row_height));
    if (excerpt_.marker) {
      say(R"(<path class="marker" d="M{:.1f} 18V{}"/>)", x(*excerpt_.marker), height);
    }
    return svg_ + "</svg>";
  }

 private:
  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(svg_), format, std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] double x(std::uint64_t time) const {
    const std::uint64_t since = std::clamp(time, excerpt_.start, excerpt_.end) - excerpt_.start;
    return left_ + (width - left_ - 2) * double(since) / double(excerpt_.end - excerpt_.start);
  }

  void draw(const Row& row, double y) {
    constexpr auto classes = std::to_array({"plain", "wrong", "reference"});
    say(R"(<g class="{}"><text x="{:.1f}" y="{}" text-anchor="end">{}</text>)",
        classes.at(static_cast<std::size_t>(row.role)), left_ - 8, y + 10, escaped(row.name));
    std::string line;
    for (std::size_t i = 0; i < row.changes.size(); ++i) {
      const double from = x(row.changes[i].time);
      const double to = x(i + 1 < row.changes.size() ? row.changes[i + 1].time : excerpt_.end);
      const std::string& value = row.changes[i].value;
      if (row.kind != Row::Kind::bit) {
        draw_value(row, value, from, to, y);
        continue;
      }
      if (value == "1") {
        say(R"(<path class="high" d="M{:.1f} {}H{:.1f}v{}H{:.1f}z"/>)", from, y, to, wave_height,
            from);
      }
      const double level = y + wave_height * (value == "1" ? 0 : value == "0" ? 1 : 0.5);
      line += fmt::format("{}{:.1f} {}H{:.1f}", i == 0 ? 'M' : 'L', from, level, to);
    }
    if (!line.empty()) say(R"(<path d="{}"/>)", line);
    say("</g>");
  }

  // A value that does not fit shows its end or its wrong digits, and all of it under the pointer.
  void draw_value(const Row& row, const std::string& value, double from, double to, double y) {
    const std::string text = row.kind == Row::Kind::bus ? hexadecimal(value) : value;
    if (to <= from || text.empty()) return;
    say(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" rx="3"><title>{}</title></rect>)",
        from, y, std::max(to - from, 1.0), wave_height, escaped(text));
    const auto max_letters = static_cast<std::size_t>(std::max(0.0, to - from - 4) / letter_width);
    if (max_letters < std::min<std::size_t>(text.size(), 3)) return;
    const std::size_t wrong_digits =
        row.role == Row::Role::plain ? 0 : (excerpt_.wrong_bits + 3) / 4;
    std::string shown = text;
    if (text.size() > max_letters && row.kind == Row::Kind::text) {
      shown = text.substr(0, max_letters - 1) + "…";
    } else if (text.size() > max_letters && wrong_digits >= max_letters) {
      shown = "…" +
              text.substr(text.size() - std::min(text.size(), wrong_digits), max_letters - 2) + "…";
    } else if (text.size() > max_letters) {
      shown = "…" + text.substr(text.size() + 1 - max_letters);
    }
    say(R"(<text x="{:.1f}" y="{}">{}</text>)", from + 3, y + 10.5, escaped(shown));
  }

  const Excerpt& excerpt_;
  double left_ = 0;
  std::string svg_;
};

}  // namespace

std::string draw(const Excerpt& excerpt) { return excerpt.rows.empty() ? "" : Pen(excerpt).draw(); }

}  // namespace presil::regress
