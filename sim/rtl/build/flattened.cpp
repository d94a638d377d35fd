#include "sim/rtl/build/flattened.h"

#include <sstream>

#include "sim/rtl/build/refusals.h"
#include "util/os/error.h"
#include "util/os/process.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;

// Verilator reads these by itself, or in another language.
bool is_verilators_own(const fs::path& file) {
  return file.extension() == ".vlt" || file.filename() == "verilated_std.sv";
}

std::string whole_path(const std::string& file, const PlainNames& names) {
  return fs::absolute(names.restored(file, false)).lexically_normal();
}

std::string text_of(const LineDirective& directive) {
  return fmt::format("`line {} \"{}\" 0", directive.line, directive.file);
}

Flattened output_of(const Words& command, const PlainNames& names) {
  const Output output = capture({command + Words{"-E"}});
  if (output.status != 0) throw Error("{}", explained(names.restored(output.err, false)));
  Flattened design;
  bool is_kept = true;
  std::istringstream lines(output.out);
  for (std::string line; std::getline(lines, line);) {
    if (const std::optional<LineDirective> directive = line_directive_in(line)) {
      const std::string file = whole_path(directive->file, names);
      is_kept = !is_verilators_own(file);
      if (is_kept) design.files.insert(file);
      line = text_of({file, directive->line});
    }
    if (is_kept) design.text += line + "\n";
  }
  return design;
}

}  // namespace

std::optional<LineDirective> line_directive_in(std::string_view line) {
  constexpr std::string_view keyword = "`line ";
  const std::size_t open = line.find('"');
  const std::size_t close = line.rfind('"');
  if (!line.starts_with(keyword) || open == close) return std::nullopt;
  LineDirective directive{std::string(line.substr(open + 1, close - open - 1))};
  std::istringstream(std::string(line.substr(keyword.size()))) >> directive.line;
  return directive;
}

Flattened preprocess(Words command, const TopModule& top, const PlainNames& names) {
  Flattened design = output_of(command, names);
  // The preprocessor alone does not look for a module's file in the include folders.
  const std::size_t length = command.size();
  for (const std::string& file : top.module_files) {
    const bool is_missing = !design.files.contains(whole_path(file, names));
    if (is_missing && !is_verilators_own(file) && fs::is_regular_file(file))
      command.push_back(file);
  }
  if (command.size() != length) design = output_of(command, names);
  design.top = top;
  return design;
}

std::string with_plain_names(const Flattened& design, PlainNames& names) {
  std::string text;
  std::istringstream lines(design.text);
  for (std::string line; std::getline(lines, line); text += '\n') {
    const std::optional<LineDirective> directive = line_directive_in(line);
    text += directive ? text_of({names.plain(directive->file), directive->line}) : line;
  }
  return text;
}

}  // namespace presil::rtl
