#include "traces/waves/save_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/os/files.h"

namespace presil::waves {
namespace {

namespace fs = std::filesystem;

// GTKWave's trace flags.
constexpr unsigned hexadecimal = 0x22;
constexpr unsigned decimal = 0x24;
constexpr unsigned binary = 0x28;
constexpr unsigned group_begin = 0x80'0200;
constexpr unsigned group_end = 0x100'0200;
constexpr unsigned closed_begin = 0xC0'0200;
constexpr unsigned closed_end = 0x140'1200;

constexpr double wave_pixels = 1000;
constexpr double pixels_a_frame = 200;  // which spans 2^-zoom ticks

}  // namespace

fs::path save_file_of(const fs::path& waves) { return fs::path(waves).replace_extension(".gtkw"); }

void write_save_file(const fs::path& waves, const Header& header, const std::vector<Group>& groups,
                     std::uint64_t start, std::uint64_t span) {
  const fs::path file = fs::absolute(waves);
  std::string text;
  // With both paths GTKWave finds the waves after the two are moved. It cannot escape a line end.
  if (file.string().find_first_of("\r\n") == std::string::npos) {
    text = fmt::format("[dumpfile] \"{}\"\n[savefile] \"{}\"\n", file.string(),
                       save_file_of(file).string());
  }
  const double frame = std::max(1.0, static_cast<double>(span) / wave_pixels * pixels_a_frame);
  text += fmt::format("[timestart] {}\n[size] 1600 1000\n*{:f} -1\n[signals_width] 330\n", start,
                      -std::log2(frame));
  std::vector<std::string> paths;
  paths.reserve(header.variables.size());
  for (const Variable& variable : header.variables) paths.push_back(header.path(variable));
  std::vector<bool> shown(paths.size());
  for (const Group& group : groups) {
    std::string traces;
    for (const std::string& pattern : group.patterns) {
      for (std::size_t i = 0; i < paths.size(); ++i) {
        if (shown[i] || !selects(pattern, paths[i])) continue;
        shown[i] = true;
        const Variable& variable = header.variables[i];
        const unsigned radix = group.decimal ? decimal : hexadecimal;
        traces +=
            fmt::format("@{:x}\n{}{}\n", header.shapes[variable.signal].bits == 1 ? binary : radix,
                        paths[i], range_text(variable));
      }
    }
    if (traces.empty()) continue;
    text +=
        fmt::format("@{0:x}\n-{1}\n{2}@{3:x}\n-{1}\n", group.closed ? closed_begin : group_begin,
                    group.name, traces, group.closed ? closed_end : group_end);
  }
  write_file(save_file_of(file), text);
}

}  // namespace presil::waves
