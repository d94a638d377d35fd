// The options of `presil run` that choose what stands behind the driver.
#include <unistd.h>

#include "models/fpga/board_file/board.h"
#include "sim/board/soc/description/engines.h"
#include "sim/board/soc/description/sysfs.h"
#include "sim/cli/options.h"
#include "sim/mlu/rtl/choice.h"
#include "sim/mlu/runtime/chip_file.h"
#include "sim/rtl/adapter/engine_choice.h"
#include "sim/rtl/build/builder.h"
#include "sim/rtl/build/coverage.h"
#include "sim/rtl/build/rtl_options.h"
#include "sim/rtl/plugin/design.h"
#include "sim/rtl/waves/collector.h"
#include "util/os/files.h"
#include "util/os/number_range.h"
#include "util/os/temporary_folder.h"

namespace presil::cli {
namespace {

// Holds each process's counts until the run ends.
std::optional<TemporaryFolder> coverage_folder;
std::optional<rtl::WaveCollector> wave_collector;

std::vector<waves::Group> fpga_ports() {
  const auto channel = [](const char* name, const std::string& start) {
    return waves::Group{name, {start + "valid", start + "ready", start + "*"}};
  };
  return {{"Clock, reset, interrupt", {"clk_i", "rst_ni", "irq_o"}},
          {"Register writes", {"s_axi_awvalid", "s_axi_awready", "s_axi_awaddr", "s_axi_wdata"}},
          channel("Read address", "m_axi_ar"),
          channel("Read data", "m_axi_r"),
          channel("Write address", "m_axi_aw"),
          channel("Write data", "m_axi_w"),
          channel("Write response", "m_axi_b"),
          {.name = "Rest of the register port", .patterns = {"s_axi_*"}, .closed = true}};
}

std::vector<waves::Group> vector_ports() {
  return {{"Clock, reset, grant", {"clk_i", "rst_ni", "nram_grant_i"}},
          {"Instruction",
           {"op_valid_i", "op_ready_o", "op_code_i", "op_dst_i", "op_a_i", "op_b_i", "op_count_i"}},
          {"Read port a", {"a_banks_o", "a_*_row_o", "a_*_i"}},
          {"Read port b", {"b_banks_o", "b_*_row_o", "b_*_i"}},
          {"Write port", {"w_valid_o", "w_last_o", "w_*_o"}},
          {.name = "Rest of the instruction", .patterns = {"op_*"}, .closed = true}};
}

const rtl::Plugin& fpga_plugin(const Settings& settings) {
  if (!settings.waves.cores.empty()) throw Error("--waves-cores needs an MLU board");
  return rtl::chosen_plugin(fpga::parse_board(settings.board), settings);
}

const rtl::Plugin& vector_plugin(const Settings& settings) {
  if (settings.board.text.empty()) return rtl::chosen_vector_plugin(std::nullopt, settings);
  const mlu::Chip chip = mlu::read_chip(settings.board);
  rtl::require_traced_cores(chip, settings);
  return rtl::chosen_vector_plugin(chip.generation(), settings);
}

template <typename Number>
void add_number(CLI::App& app, const std::string& name, Number& number, std::uint64_t max,
                const std::string& unit, const std::string& help) {
  const auto store = [&number, name, max](const std::string& text) {
    const std::optional<std::uint64_t> value = whole_number(text);
    if (!value || *value > max) {
      throw Error("{} takes a whole number from 0 to {}, not '{}'", name, max, text);
    }
    number = *value;
  };
  app.add_option_function<std::string>(name, store, help)->type_name(unit);
}

void add_path(CLI::App& app, const std::string& name, std::string& path, const std::string& help) {
  const auto store = [&path, name](const std::string& text) {
    if (text.empty()) throw Error("{} needs the name of a file", name);
    path = std::filesystem::absolute(text);
  };
  app.add_option_function<std::string>(name, store, help)->type_name("FILE");
}

void add_wave_options(CLI::App& app, WaveSettings& waves) {
  constexpr std::int64_t max_last_cycles = 1'000'000;
  add_path(app, "--waves", waves.file,
           "Write a waveform, FILE.fst or FILE.vcd, and a GTKWave save file");
  const auto add_scope = [&waves](const std::string& scope) {
    if (scope.empty()) throw Error("--waves-scope needs the name of a scope");
    waves.scopes.push_back(scope);
  };
  app.add_option_function<std::string>("--waves-scope", add_scope,
                                       "Only this scope goes in the waves; may be repeated")
      ->trigger_on_parse()
      ->type_name("SCOPE");
  add_range_option(app, "--waves-ops", waves.operations, "Only these operations go in the waves");
  app.add_option("--waves-last", waves.last_cycles,
                 "Only this many cycles go in the waves: up to the first error, or to the end")
      ->check(CLI::Range(std::int64_t{1}, max_last_cycles))
      ->option_text("CYCLES");
  const auto set_cores = [&waves](const std::string& text) {
    if (text.empty()) throw Error("--waves-cores needs cores, such as 0,4..7");
    waves.cores = rtl::parse_cores(text);
  };
  app.add_option_function<std::string>("--waves-cores", set_cores,
                                       "Trace an MLU's RTL only for these cores, such as 0,4..7")
      ->type_name("CORES");
}

void check_wave_options(const WaveSettings& waves, bool runs_rtl) {
  if (waves.last_cycles != 0 && !runs_rtl) {
    throw Error("--waves-last needs --engine rtl or --engine lockstep");
  }
  if (!waves.cores.empty() && !runs_rtl) {
    throw Error(
        "--waves-cores needs --engine rtl or --engine lockstep; on the model, choose cores as in "
        "--waves-scope cluster0.core0");
  }
  if (!waves.file.empty()) return;
  if (!waves.scopes.empty()) throw Error("--waves-scope needs --waves");
  if (!waves.operations.text.empty()) throw Error("--waves-ops needs --waves");
  if (waves.last_cycles != 0) throw Error("--waves-last needs --waves");
  if (!waves.cores.empty()) throw Error("--waves-cores needs --waves");
}

void refuse_rtl_options(const RtlSettings& rtl) {
  const auto needs_rtl = [](const char* option) {
    return Error("{} needs --engine rtl or --engine lockstep", option);
  };
  if (!rtl.design.empty()) throw needs_rtl("--rtl");
  if (rtl.stall_percent) throw needs_rtl("--stalls");
  if (!rtl.scrambles) throw needs_rtl("--no-scramble");
  if (!rtl.coverage_file.empty()) throw needs_rtl("--rtl-coverage");
}

std::vector<waves::Group> groups_of(const rtl::Wiring& wiring) {
  std::vector<waves::Group> groups{{"Clocks, resets, interrupts"}};
  for (const rtl::Pin& clock : wiring.clocks) groups[0].patterns.push_back(clock.name);
  for (const auto& lines : {wiring.resets, wiring.interrupts}) {
    for (const rtl::Wiring::Line& line : lines) groups[0].patterns.push_back(line.pin.name);
  }
  for (const auto& buses : {wiring.slaves, wiring.masters}) {
    for (const rtl::Bus& bus : buses) {
      waves::Group& group = groups.emplace_back(waves::Group{bus.name});
      for (const auto& [signal, pin] : bus.signals) group.patterns.push_back(pin.name);
    }
  }
  return groups;
}

void prepare_soc(Settings& settings) {
  if (!settings.waves.cores.empty()) throw Error("--waves-cores needs an MLU board");
  const soc_board::Description board = soc_board::read_description(settings.board);
  soc_board::prepare_engines(board, settings);
  const soc_board::Layout layout = soc_board::lay_out(settings);
  if (!settings.soc.root_folder.empty()) soc_board::make_sysfs(settings.soc.root_folder, layout);
  std::vector<rtl::WaveCollector::Design> designs;
  for (const soc_board::DeviceLayout& device : layout.devices) {
    if (device.plugin != nullptr)
      designs.push_back({device.plugin, groups_of(device.wiring), device.entry.name});
  }
  if (!settings.waves.file.empty()) wave_collector.emplace(std::move(designs), settings);
}

}  // namespace

void add_engine_options(CLI::App& app, Settings& settings) {
  constexpr std::uint64_t max_stall_percent = 90;
  const std::vector<std::string> engines(engine_names.begin(), engine_names.end());
  const auto set_engine = [&settings](const std::string& name) {
    const auto index = std::ranges::find(engine_names, name) - engine_names.begin();
    settings.engine = static_cast<EngineKind>(index);
  };
  app.add_option_function<std::string>("--engine", set_engine, "What stands behind the driver")
      ->check(CLI::IsMember(engines))
      ->default_str("model");
  add_number(app, "--seed", settings.seed, ~std::uint64_t{0}, "N",
             "Seeds all that is random in the run (default 1)");
  add_path(app, "--rtl", settings.rtl.design,
           "A design from `presil rtl build`, in place of presil's own");
  add_number(app, "--stalls", settings.rtl.stall_percent, max_stall_percent, "PERCENT",
             "Stall the RTL's AXI channels or its NRAM this often, and reorder what AXI lets a bus "
             "reorder");
  app.add_flag_callback(
      "--no-scramble", [&settings] { settings.rtl.scrambles = false; },
      "Leave the RTL's inputs as they were while they carry nothing");
  CLI::Option* const built_devices =
      app.add_option("--device-rtl", settings.rtl.device_designs,
                     "A design from `presil mutate`, in place of that device's sources")
          ->allow_extra_args(false)
          ->option_text("NAME=FILE");
  add_path(app, "--rtl-coverage", settings.rtl.coverage_file,
           "Write the design's line and toggle coverage, in lcov's format");
  // `presil regress` merges the counts itself.
  app.add_option("--rtl-counts", settings.rtl.coverage_folder)->group("");
  built_devices->excludes("--rtl-coverage", "--rtl-counts");
  add_wave_options(app, settings.waves);
}

void check_engine_options(Settings& settings) {
  check_wave_options(settings.waves, settings.runs_rtl());
  if (!settings.runs_rtl()) refuse_rtl_options(settings.rtl);
  if (!settings.rtl.coverage_file.empty()) {
    require_writable(settings.rtl.coverage_file);
    settings.rtl.coverage_folder = coverage_folder.emplace().path;
  }
  if (soc_board::is_soc(settings.board)) return prepare_soc(settings);
  if (!settings.rtl.device_designs.empty())
    throw Error("--device-rtl needs a board of the family \"soc\"");
  if (!settings.runs_rtl()) return;
  // Without --board, only a BANG C program can run, on the chip that it was built for.
  const bool has_board = !settings.board.text.empty();
  const rtl::Form form = has_board ? form_for(settings.board) : rtl::Form();
  const bool counts = settings.rtl.counts_coverage();
  const bool comes_built = !counts && (form.is_vector_unit() ||
                                       fpga::parse_board(settings.board).dma == fpga::DmaShape());
  if (settings.rtl.design.empty() && !comes_built) {
    if (!has_board) throw Error("--rtl-coverage needs --board, or a design in --rtl");
    settings.rtl.design = rtl::cached_own_design(form, counts);
  }
  const rtl::Plugin& plugin =
      form.is_vector_unit() ? vector_plugin(settings) : fpga_plugin(settings);
  if (!settings.waves.file.empty()) {
    const rtl::WaveCollector::Design design{&plugin,
                                            form.is_vector_unit() ? vector_ports() : fpga_ports()};
    wave_collector.emplace(std::vector{design}, settings);
  }
  if (counts) rtl::require_coverage(plugin, settings.rtl.design);
}

int add_wave_ring() { return wave_collector.value().add_ring(); }

void finish_engine_outputs(const Settings& settings, int status) {
  if (wave_collector) {
    write_all(STDERR_FILENO, wave_collector->finish(status != 0));
    wave_collector.reset();
  }
  if (!coverage_folder) return;
  rtl::CoverageCounts counts;
  counts.add_run(coverage_folder->path);
  write_file(settings.rtl.coverage_file, rtl::lcov_of(counts));
  write_all(STDERR_FILENO, fmt::format("presil: RTL {}\n", rtl::Coverage(counts).summary()));
}

}  // namespace presil::cli
