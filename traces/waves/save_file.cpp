#include "traces/waves/save_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/files.h"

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

// GTKWave takes the first line as a comment, and drops it when it saves.
std::string sealed(std::string_view text) {
  return fmt::format("[*] presil replaces this file unless it is changed: {:016x}\n{}",
                     hash_bytes(text.data(), text.size()), text);
}

bool may_replace(const fs::path& path) try {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return !fs::exists(path, ignored);
  const std::string text = read_file(path);
  return text == sealed(std::string_view(text).substr(text.find('\n') + 1));
} catch (const Error&) {
  return false;
}

fs::path usual_name(const fs::path& waves) { return fs::path(waves).replace_extension(".gtkw"); }

std::string shown(const fs::path& path) {
  const std::string near = path.lexically_proximate(fs::current_path());
  return near.starts_with("..") ? path.string() : near;
}

std::string text_of(const Header& header, const std::vector<Group>& groups) {
  std::string text;
  std::vector<std::string> paths;
  paths.reserve(header.variables.size());
  for (const Variable& variable : header.variables) paths.push_back(header.path(variable));
  std::vector<bool> listed(paths.size());
  for (const Group& group : groups) {
    std::string traces;
    for (const std::string& pattern : group.patterns) {
      for (std::size_t i = 0; i < paths.size(); ++i) {
        if (listed[i] || !selects(pattern, paths[i])) continue;
        listed[i] = true;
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
  return text;
}

}  // namespace

fs::path save_file_of(const fs::path& waves) {
  fs::path path = usual_name(waves);
  for (int number = 1; !may_replace(path); ++number) {
    path.replace_filename(fmt::format("{}-{}.gtkw", waves.stem().string(), number));
  }
  return path;
}

std::string write_save_file(const fs::path& waves, const Header& header,
                            const std::vector<Group>& groups, std::uint64_t start,
                            std::uint64_t span) {
  const fs::path file = fs::absolute(waves);
  const fs::path save_file = save_file_of(file);
  std::string text;
  // With both paths GTKWave finds the waves after the two are moved. It cannot escape a line end.
  if (file.string().find_first_of("\r\n") == std::string::npos) {
    text = fmt::format("[dumpfile] \"{}\"\n[savefile] \"{}\"\n", file.string(), save_file.string());
  }
  const double frame = std::max(1.0, static_cast<double>(span) / wave_pixels * pixels_a_frame);
  text += fmt::format("[timestart] {}\n[size] 1600 1000\n*{:f} -1\n[signals_width] 330\n", start,
                      -std::log2(frame));
  text += text_of(header, groups);
  write_file(save_file, sealed(text));
  const fs::path usual = usual_name(file);
  return fmt::format("presil: to see the waves, open {} in GTKWave{}\n", shown(save_file),
                     save_file == usual ? "" : "; your own " + shown(usual) + " is kept");
}

void focus_save_file(const fs::path& waves, const Header& header, const Group& group,
                     std::uint64_t start, std::uint64_t marker) {
  const fs::path save_file = save_file_of(waves);
  std::istringstream lines(read_file(save_file));
  std::string text;
  std::string line;
  std::getline(lines, line);  // the seal
  while (std::getline(lines, line)) {
    if (line.starts_with("[timestart]")) line = fmt::format("[timestart] {}", start);
    if (line.starts_with('*')) line = fmt::format("{} {}", line.substr(0, line.find(' ')), marker);
    text += line + "\n";
    if (line.starts_with("[signals_width]")) text += text_of(header, {group});
  }
  write_file(save_file, sealed(text));
}

}  // namespace presil::waves
