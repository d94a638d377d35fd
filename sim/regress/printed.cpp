#include "sim/regress/printed.h"

#include <fmt/core.h>

#include <algorithm>

#include "traces/events/hash.h"
#include "util/os/files.h"
#include "util/os/json_text.h"

namespace presil::regress {
namespace {

std::string line_at(const std::string& text, std::size_t start) {
  if (start >= text.size()) return "nothing more";
  return "'" + text.substr(start, text.find('\n', start) - start) + "'";
}

}  // namespace

Printed printed_in(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  return {hash_bytes(text.data(), text.size()),
          valid_utf8(text.substr(0, Printed::max_text_bytes))};
}

std::string describe(const Printed& golden, const Printed& run) {
  if (golden.text == run.text) {
    return "stdout.txt differs in a part of which the golden has only a digest";
  }
  const std::string_view same(run.text.begin(), std::ranges::mismatch(run.text, golden.text).in1);
  const std::size_t start = same.rfind('\n') + 1;
  return fmt::format("in line {} of stdout.txt it prints {}, and the golden has {}",
                     std::ranges::count(same, '\n') + 1, line_at(run.text, start),
                     line_at(golden.text, start));
}

}  // namespace presil::regress
