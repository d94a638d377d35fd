// Makes a Verilated design into a Plugin. `presil rtl build` compiles this with each design, and
// defines PRESIL_BUS_BITS, PRESIL_PARAMETERS, PRESIL_MLU200, PRESIL_OWN_DUMP, which is 1 if the
// design's $dumpvars is to work, PRESIL_STOPS_AT_TIME_0, and PRESIL_TIE_OFF, which zeroes the
// inputs that we lack. Each design but a vector unit has PRESIL_OWN_PORTS too: see
// own_ports_settings in the builder.
#include <Vdesign.h>
#include <fcntl.h>
#include <verilated.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>

#include "plugin.h"
#include "vector_pins.h"

#if VM_COVERAGE
#include <sys/mman.h>
#include <unistd.h>
#include <verilated_cov.h>

#include <fstream>
#endif
#if VM_TRACE
#include <verilated_vcd_c.h>
#endif
#if PRESIL_SAVES_STATE
#include <verilated_save.h>
#endif

namespace presil::rtl {
namespace {

#ifdef PRESIL_OWN_PORTS
using Ports = std::uint64_t;
#else
using Ports = VectorPins;
#define PRESIL_INPUTS PRESIL_VECTOR_INPUTS
#define PRESIL_OUTPUTS PRESIL_VECTOR_OUTPUTS
#endif

// For VerilatedContext::randReset.
constexpr int zero_values = 0;
constexpr int random_values = 2;

struct Stopped {
  std::string why;
};

// Verilator prints an assertion's message first, and then stops.
std::string last_error;

#if VM_TRACE
struct Tracer : VerilatedVcdFile {
  bool open(const std::string& /*name*/) override { return true; }
  void close() override {}
  ssize_t write(const char* text, ssize_t size) override {
    if (sink.write != nullptr) sink.write(sink.self, text, size);
    return size;
  }

  WaveSink sink;
  std::unique_ptr<VerilatedVcdC> vcd;
};
#endif

struct Design {
  VerilatedContext context;
  std::unique_ptr<Vdesign> top;
  std::string stopped;
  std::string seed;  // of the run
  // In the design's time precision, of which half a period need not be a whole number.
  double half_period = 0;
  double now = 0;
  // Waves are in picoseconds, since that precision may be too coarse to tell the edges apart.
  std::uint64_t period_ps = 0;
  std::uint64_t edges = 0;
  // With several frequencies, edge() gives the time. `edges` then counts only those that are
  // skipped.
  std::uint64_t edge_ps = 0;
  double ps_per_unit = 1;
  bool tracing = false;
  // Until reset has done its work, the flops hold values that no assertion expects.
  enum class Phase { unstarted, in_reset, out_of_reset } phase = Phase::unstarted;
#if VM_COVERAGE
  std::string lines_in_reset;  // Verilator's records of them; empty until the first reset has ended
#endif
#if VM_TRACE
  Tracer tracer;
#endif
};

Design* active = nullptr;

// Does the design's $dumpvars work? Not while presil traces it, since two tracers would clear each
// other's record of what has changed.
bool is_watched = false;
bool writes_own_dump() { return PRESIL_OWN_DUMP && !is_watched; }

// While a design is made: how often each name has had a value. Instances of one module share their
// names.
std::map<std::string, std::uint64_t> names_seeded;

void seed_generator(VerilatedContext& context, const std::string& key) {
  const std::size_t seed = std::hash<std::string>()(key);
  context.randSeed(static_cast<int>(seed % 0x7FFF'FFFF) + 1);  // 0 would mean unseeded
  for (int i = 0; i < 8; ++i) vl_rand64();                     // its first numbers are poor
}

template <typename Port, typename Value>
void drive(Port& port, const Value& value) {
  if constexpr (std::is_pointer_v<Value>) {
    if (value != nullptr) drive(port, *value);
  } else if constexpr (std::is_class_v<Value>) {
    std::memcpy(static_cast<void*>(&port), value.data(), sizeof(port));
  } else {
    port = value;
  }
}

template <typename Port, typename Value>
void sample(const Port& port, Value& value) {
  if constexpr (std::is_class_v<Value>) {
    std::memcpy(value.data(), &port, sizeof(port));
  } else {
    value = port;
  }
}

template <typename Port>
void tie_off(Port& port) {
  std::memset(static_cast<void*>(&port), 0, sizeof(port));
}

#ifdef PRESIL_OWN_PORTS
// Verilator needs the bits above a port's width to be 0.
template <unsigned Bits, typename Port>
void drive_words(Port& port, const std::uint64_t* words) {
  if constexpr (Bits <= 64) {
    port = static_cast<Port>(*words & ~std::uint64_t{0} >> (64 - Bits));
  } else {
    std::memcpy(static_cast<void*>(&port), words, sizeof(port));
    if constexpr (Bits % 32 != 0) port[Bits / 32] &= (1U << Bits % 32) - 1;
  }
}

template <unsigned Bits, typename Port>
void sample_words(const Port& port, std::uint64_t* words) {
  if constexpr (Bits <= 64) {
    *words = port;
  } else {
    std::memcpy(words, &port, sizeof(port));
  }
}

#define PRESIL_RTL_DRIVE(name, word, bits) drive_words<bits>(top.name, pins + word);
#define PRESIL_RTL_SAMPLE(name, word, bits) sample_words<bits>(top.name, pins + word);
bool is_out_of_reset(const Ports* pins) { return pins[0] != 0; }
#else
#define PRESIL_RTL_DRIVE(name, type, bits) drive(top.name, pins->name);
#define PRESIL_RTL_SAMPLE(name, type, bits) sample(top.name, pins->name);
#define PRESIL_CLOCKS(X) X(clk_i, 0)
bool is_out_of_reset(const Ports* pins) { return pins->rst_ni != 0; }
#endif

// Verilator's scheduler is inlined here, since nothing else calls it.
[[gnu::noinline]] void settle(Design& design) {
  design.top->eval_step();
  if (writes_own_dump()) design.top->eval_end_step();
}

// The members of Vdesign are only references to these, and would cost a load each.
auto& ports_of(Design& design) { return *design.top->rootp; }

// Moves time on by half a period, to this edge of the clock.
void evaluate(Design& design, bool clock) {
  auto& top = ports_of(design);
#define PRESIL_RTL_CLOCK(name, word) top.name = clock;
  PRESIL_CLOCKS(PRESIL_RTL_CLOCK)
  design.context.time(static_cast<std::uint64_t>(static_cast<std::int64_t>(design.now)));
  design.now += design.half_period;
  ++design.edges;
  settle(design);
}

[[gnu::noinline]] void dump(Design& design) {
#if VM_TRACE
  design.tracer.vcd->dump(std::max(design.edges * design.period_ps / 2, design.edge_ps));
  design.tracer.vcd->flush();
#endif
}

void activate(Design& design) {
  if (active == &design) return;
  active = &design;
  Verilated::threadContextp(&design.context);
}

void* create(std::uint64_t seed, std::uint64_t period_ps, bool starts_random) {
  auto design = std::make_unique<Design>();
  design->context.threads(1);
  // From a random state, the first cycle would count lines that no stimulus reaches.
  design->context.randReset(starts_random && !VM_COVERAGE ? random_values : zero_values);
  design->seed = std::to_string(seed);
  design->context.traceEverOn(VM_TRACE);
  design->context.commandArgs(0, static_cast<const char**>(nullptr));
  activate(*design);
  seed_generator(design->context, design->seed);
  design->top = std::make_unique<Vdesign>(&design->context, "");
  names_seeded.clear();
  design->ps_per_unit = std::pow(10, 12 + design->context.timeprecision());
  design->half_period = static_cast<double>(period_ps) / 2 / design->ps_per_unit;
  design->now = design->half_period;  // so that rising edges come at whole periods
  design->period_ps = period_ps;
  PRESIL_TIE_OFF
  return design.release();
}

void destroy(void* design) {
  activate(*static_cast<Design*>(design));
  delete static_cast<Design*>(design);
  active = nullptr;
}

// A bit that only takes its reset value has not toggled. Verilator can clear only all counts, so
// those of the lines are kept here.
void forget_toggles_of_reset(Design& design) {
#if VM_COVERAGE
  if (!design.lines_in_reset.empty()) return;
  const int memory = memfd_create("coverage", MFD_CLOEXEC);
  const std::string path = "/proc/self/fd/" + std::to_string(memory);
  design.context.coveragep()->write(path.c_str());
  design.context.coveragep()->zero();
  std::ifstream records(path);
  for (std::string record; std::getline(records, record);) {
    if (record.find("\2v_toggle") == std::string::npos) design.lines_in_reset += record + "\n";
  }
  close(memory);
#endif
}

// The first evaluation gives each x its value, runs the initial blocks, and settles all the logic.
void start(Design& design, const Ports* pins) {
  auto& top = ports_of(design);
  PRESIL_INPUTS(PRESIL_RTL_DRIVE)
  const bool clock = false;
  PRESIL_CLOCKS(PRESIL_RTL_CLOCK)
  const int usual_values = design.context.randReset();
  seed_generator(design.context, design.seed + "x");
  design.context.randReset(random_values);
  design.context.assertOn(true);
  settle(design);
  design.context.randReset(usual_values);
}

[[gnu::noinline]] void enter_phase(Design& design, const Ports* pins, Design::Phase phase) {
  if (design.phase == Design::Phase::unstarted) start(design, pins);
  design.phase = phase;
  design.context.assertOn(phase == Design::Phase::out_of_reset);
  if (phase == Design::Phase::out_of_reset) forget_toggles_of_reset(design);
}

// At time 0 that is not so of an assertion about flops, which reset has not set yet.
bool counts_now(const std::string& file, int line) {
  static const std::set<std::pair<std::string, int>> at_time_zero{PRESIL_STOPS_AT_TIME_0};
  return active->phase != Design::Phase::unstarted ||
         at_time_zero.contains({file.substr(file.find_last_of('/') + 1), line});
}

// Returns why the design has stopped in that action, or null.
template <typename Action>
const char* run(Design& design, const Ports* pins, Action action) {
  const auto phase = is_out_of_reset(pins) ? Design::Phase::out_of_reset : Design::Phase::in_reset;
  activate(design);
  try {
    if (design.phase != phase) [[unlikely]]
      enter_phase(design, pins, phase);
    action();
  } catch (const Stopped& stop) {
    if (design.tracing) dump(design);
    design.stopped = stop.why;
    return design.stopped.c_str();
  }
  return nullptr;
}

const char* cycle(void* opaque, void* ports) {
  Ports* const pins = static_cast<Ports*>(ports);
  Design& design = *static_cast<Design*>(opaque);
  auto& top = ports_of(design);
  return run(design, pins, [&] {
    PRESIL_INPUTS(PRESIL_RTL_DRIVE)
    evaluate(design, false);
    if (design.tracing) [[unlikely]]
      dump(design);
    PRESIL_OUTPUTS(PRESIL_RTL_SAMPLE)
    evaluate(design, true);
    if (design.tracing) [[unlikely]]
      dump(design);
  });
}

const char* finish(void* opaque) {
  Design& design = *static_cast<Design*>(opaque);
  activate(design);
  try {
    design.top->final();
  } catch (const Stopped& stop) {
    design.stopped = stop.why;
    return design.stopped.c_str();
  }
  return nullptr;
}

void flush() {
  Verilated::runFlushCallbacks();
  std::fflush(nullptr);
}

#if VM_COVERAGE
void write_coverage(void* design, const char* path) {
  try {
    static_cast<Design*>(design)->context.coveragep()->write(path);
    std::ofstream(path, std::ios::app) << static_cast<Design*>(design)->lines_in_reset;
  } catch (const Stopped& stop) {
    std::fprintf(stderr, "presil: %s\n", stop.why.c_str());
  }
}
#else
constexpr std::nullptr_t write_coverage = nullptr;
#endif

#if VM_TRACE
void watch(void* design, WaveSink sink) {
  static_cast<Design*>(design)->tracer.sink = sink;
  is_watched = true;
}

void begin_waves(void* opaque, const char* scopes) {
  Design& design = *static_cast<Design*>(opaque);
  activate(design);
  std::unique_ptr<VerilatedVcdC>& vcd = design.tracer.vcd;
  vcd.reset();
  vcd = std::make_unique<VerilatedVcdC>(&design.tracer);
  design.top->trace(vcd.get(), 99);
  vcd->set_time_resolution("1ps");
  std::istringstream lines(scopes);
  std::string name;
  for (int depth = 0; lines >> depth >> name;) vcd->dumpvars(depth, name);
  vcd->open("waves");
  dump(design);
}

void trace(void* design, bool on) { static_cast<Design*>(design)->tracing = on; }
#else
constexpr std::nullptr_t watch = nullptr, begin_waves = nullptr, trace = nullptr;
#endif

#ifdef PRESIL_OWN_PORTS
const char* edge(void* opaque, std::uint64_t* pins, std::uint64_t time_ps, bool samples) {
  Design& design = *static_cast<Design*>(opaque);
  auto& top = ports_of(design);
  return run(design, pins, [&] {
    design.edge_ps = time_ps;
    design.context.time(
        static_cast<std::uint64_t>(static_cast<double>(time_ps) / design.ps_per_unit));
    PRESIL_INPUTS(PRESIL_RTL_DRIVE)
    if (samples) {
      settle(design);
      PRESIL_OUTPUTS(PRESIL_RTL_SAMPLE)
    }
#define PRESIL_RTL_LEVEL(name, word) top.name = pins[word];
    PRESIL_CLOCKS(PRESIL_RTL_LEVEL)
    settle(design);
    if (design.tracing) dump(design);
  });
}

void skip(void* opaque, std::uint64_t cycles) {
  Design& design = *static_cast<Design*>(opaque);
  design.edges += 2 * cycles;
  design.now += 2 * design.half_period * static_cast<double>(cycles);
}

#if PRESIL_SAVES_STATE
struct StateWriter : VerilatedSerialize {
  void flush() override {
    sink.write(sink.self, reinterpret_cast<const char*>(m_bufp), m_cp - m_bufp);
    m_cp = m_bufp;
  }

  WaveSink sink;
};

void save_state(void* opaque, WaveSink sink) {
  Design& design = *static_cast<Design*>(opaque);
  activate(design);
  static StateWriter writer;
  writer.sink = sink;
  design.context.time(0);  // the next edge sets it again
  writer << *design.top;
  writer.flush();
}
#else
constexpr std::nullptr_t save_state = nullptr;
#endif

constexpr OwnPorts own_ports_table{PRESIL_OWN_PORTS, edge, skip, save_state};
constexpr const OwnPorts* own_ports = &own_ports_table;
#else
constexpr std::nullptr_t own_ports = nullptr;
#endif

[[noreturn]] void stop(const char* file, int line, const std::string& what) {
  const bool placed = file != nullptr && *file != '\0';
  throw Stopped{placed ? std::string(file) + ":" + std::to_string(line) + ": " + what : what};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Plugin presil_rtl_plugin{Plugin::current_version,
                                                                         PRESIL_BUS_BITS,
                                                                         PRESIL_PARAMETERS,
                                                                         create,
                                                                         destroy,
                                                                         cycle,
                                                                         finish,
                                                                         flush,
                                                                         write_coverage,
                                                                         watch,
                                                                         begin_waves,
                                                                         trace,
                                                                         PRESIL_MLU200,
                                                                         own_ports};

}  // namespace presil::rtl

void presil_rtl_seed_for(const char* name) {
  using namespace presil::rtl;
  if (active->top != nullptr) return;
  seed_generator(active->context, active->seed + name + std::to_string(names_seeded[name]++));
}

// The design is linked with --wrap=open, and only $dumpvars opens its file with that function.
extern "C" int __wrap_open(const char* path, int flags, mode_t mode) {
  return presil::rtl::writes_own_dump() ? openat(AT_FDCWD, path, flags, mode) : -1;
}

#ifdef PRESIL_OWN_PORTS
// Verilator drops the last value of a file that has no line end after it, and refuses the mark that
// Windows puts at the start. This closes the file, and gives a copy that has neither fault.
static std::FILE* clean_copy_of(std::FILE* file) {
  std::string text;
  for (int letter = std::fgetc(file); letter != EOF; letter = std::fgetc(file)) text += letter;
  std::fclose(file);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  text += '\n';
  std::FILE* copy = fmemopen(nullptr, text.size() + 1, "w+");
  std::fwrite(text.data(), 1, text.size(), copy);
  std::rewind(copy);
  return copy;
}

// It is linked with --wrap=fopen too. A file that $readmemh names from the folder of a source is
// found wherever the program runs. So is one beside a source, if the path is of another machine.
extern "C" std::FILE* __real_fopen(const char* path, const char* mode);
extern "C" std::FILE* __wrap_fopen(const char* path, const char* mode) {
  std::FILE* file = __real_fopen(path, mode);
  const std::string whole = path;
  for (const std::string& name : {whole, whole.substr(whole.find_last_of("/\\") + 1)}) {
    for (const std::string folder : {PRESIL_SOURCE_FOLDERS}) {
      if (file == nullptr && *mode == 'r') file = __real_fopen((folder + "/" + name).c_str(), mode);
    }
  }
  return file != nullptr && PresilReadingMemory::is_reading ? clean_copy_of(file) : file;
}
#endif

int presil_rtl_vprintf(const char* format, std::va_list arguments) {
  char* made = nullptr;
  const int length = vasprintf(&made, format, arguments);
  if (length < 0) return length;
  const std::string text = made;
  std::free(made);
#ifdef PRESIL_OWN_PORTS
  // Verilator would go on with an empty memory.
  if (text.starts_with("%Warning: ") && text.find("$readmem file not found") != std::string::npos) {
    const std::size_t first = std::strlen("%Warning: ");
    presil::rtl::stop(nullptr, 0,
                      "a $readmem of " + text.substr(first, text.find(":0:") - first) +
                          ": there is no such file");
  }
#endif
  // Verilator words $error and $fatal as assertions too, so only what follows that is kept.
  const std::string opening = "Assertion failed ";
  const std::size_t at = text.find(opening);
  if (at != std::string::npos && (text.find("%Error") < at || text.find("%Fatal") < at)) {
    const std::size_t first = at + opening.size();
    presil::rtl::last_error = text.substr(first, text.find_last_not_of('\n') + 1 - first);
  } else {
    std::fputs(text.c_str(), stderr);
  }
  return length;
}

int presil_rtl_printf(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = presil_rtl_vprintf(format, arguments);
  va_end(arguments);
  return length;
}

void vl_finish(const char* file, int line, const char* /*scope*/) {
  presil::rtl::stop(file, line, "$finish");
}

void vl_stop(const char* file, int line, const char* /*scope*/) {
  std::string message;
  message.swap(presil::rtl::last_error);
  if (!presil::rtl::counts_now(file, line)) return;
  presil::rtl::stop(file, line, message.empty() ? "$stop" : message);
}

void vl_fatal(const char* file, int line, const char* /*scope*/, const char* message) {
  presil::rtl::stop(file, line, message);
}

double sc_time_stamp() { return 0; }
