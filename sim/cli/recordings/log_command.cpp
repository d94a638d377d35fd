// presil log
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/cli/recordings/cursor.h"
#include "util/os/number_range.h"
#include "util/os/output_file.h"

namespace presil::cli {
namespace {

void print(const recording::Cursor& cursor, OutputFile& out) {
  const std::optional<event::Number> time = cursor.time();
  const event::Number ns = time.value_or(0) / 1000;
  std::string text = time ? fmt::format("{:>8}.{:03} us  ", ns / 1000, ns % 1000) : "";
  text += cursor.text();
  // A recording's texts are anyone's, and must not drive the terminal.
  std::ranges::replace_if(text, [](unsigned char it) { return it < ' '; }, '?');
  out.write(text + "\n");
  const auto show = [&](const event::Operand& operand, std::string_view name) {
    out.write(fmt::format("{:19}{}: {}\n", "", name, cursor.values(operand)));
  };
  if (const auto* start = cursor.as<event::Start>()) {
    const bool has_filters = !cursor.table().name.empty();
    show(start->x, start->y.name.empty() || has_filters ? "input" : "x");
    if (!start->y.name.empty()) show(start->y, has_filters ? "filters" : "y");
    if (has_filters) show(cursor.table(), "table");
  }
  if (cursor.as<event::Finish>() != nullptr) show(cursor.output(), "output");
}

int log(const std::vector<std::string>& arguments) {
  CLI::App app("Prints a recording as text.", "presil log");
  app.footer("Example: presil log run.rec --ops 17");
  std::string path, operations;
  bool brief = false;
  app.add_option("recording", path, "From `presil run --record`")->required()->type_name("FILE");
  app.add_option("--ops", operations, "Only these operations")->type_name("A..B");
  app.add_flag("--brief", brief, "Leave out register accesses and the cores' instructions");
  if (const auto status = parse(app, arguments)) return *status;

  const NumberRange range = parse_range(operations, "--ops");
  recording::Cursor cursor(path);
  OutputFile out("/dev/stdout");
  bool any = operations.empty();
  event::Number process = 0;  // of the latest line
  try {
    do {
      cursor.next();
      const bool is_detail =
          cursor.is_any_of<event::Write, event::Read, event::Span, event::Access, event::CpuData,
                           event::DeviceData, event::Line, event::ControlCheck>();
      const bool wanted = range.holds(cursor.operation()) && !(brief && is_detail);
      any |= cursor.time() && range.holds(cursor.operation());
      if (!wanted && cursor.time()) continue;
      if (cursor.time() && cursor.process() != process) {
        out.write(fmt::format("process {}:\n", cursor.process()));
      }
      process = cursor.process();
      print(cursor, out);
    } while (cursor.as<event::End>() == nullptr);
  } catch (const Error&) {
    out.commit();
    throw;
  }
  out.commit();
  if (!any) throw Error("--ops {} is beyond the end of {}", operations, path);
  return 0;
}

const Registered<Subcommand> registered({"log", "Print a recording as text", log});

}  // namespace
}  // namespace presil::cli
