// What a board was given and what it answered, in the order in which that happened.
//
// Recordings store these as they stand here: an event's place in Event is its tag, and its fields
// follow in order. So add new events at the end, and change none. Times are in picoseconds. A text
// field is valid only during the call that hands the event over.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "models/base/strided.h"

namespace presil::event {

using Text = std::string_view;
using Number = std::uint64_t;

// Opens the events of one board. An MLU belongs to one process. All of a run's processes share one
// FPGA; in the recordings of presil 0.1.0 each has its own.
struct Board {
  Text family;
  Text name;
  Text file;  // the board file's whole text
  Text engine;
  Number seed = 0;
  Number stalls = 0;
  Number period = 0;  // of the clock
};

// ---- FPGA boards

struct Write {
  enum class Effect : std::uint8_t { stored, command, ignored, count };
  Number time = 0;
  Text name;  // of the register
  Number offset = 0;
  Number bytes = 0;
  Number value = 0;
  Effect effect = Effect::stored;
};

struct Read {
  Number time = 0;
  Text name;
  Number offset = 0;
  Number bytes = 0;
  Number value = 0;
};

// The pages of an operand that differ from what earlier events gave for them: the inputs before
// each Start, and the output before each Finish.
struct Memory {
  static constexpr Number max_bytes = 128 << 10;
  Number address = 0;
  Text bytes;
};

struct Operand {
  Text name;  // empty for the second input of an engine that has one
  RowLayout layout;
  Text type;          // "fp16", "fp32" or "int8"
  Number mapped = 0;  // how many bytes from its address on lie in memory, up to its last page's end
};

// An engine has got the bus. Its Finish comes before the next Start.
struct Start {
  Number time = 0;
  Number number = 0;
  Text engine;
  Text function;  // "fp16 add, leaky-relu"
  Number latency_cycles = 0;
  Operand x, y, output;
};

struct Finish {
  Number time = 0;
  Number cycles = 0;
  Number interrupt = 0;
  Number scale = 0;
  bool bus_error = false;
  Number data = 0;  // a digest of the output
  Number pins = 0;  // a digest of the RTL's pins, or 0
};

// The register accesses from here on are this process's. A board's events begin with those of
// process 1, so a run with one process has no such event.
struct Process {
  Number number = 1;  // on this board, in the order of their first accesses
  // How many of the board's operations so far it has not commanded. What its parent commanded
  // before the fork counts as its own.
  Number foreign_operations = 0;

  bool operator==(const Process&) const = default;
};

// Comes before the Start of an operation whose scale register counts another process's outputs, or
// its restart. Digests take this in the place of Finish::scale.
struct OwnScale {
  Number scale = 0;  // that the operation's process would get from a board of its own
};

// Comes before the writes that set an operation up, while no engine has work. RTL then gets one of
// presil's checks of its control path, whose accesses follow from these numbers.
struct ControlCheck {
  Number time = 0;
  Number operation = 0;
  Number seed = 0;
  Number index = 0;  // how many checks the run has had before
};

// Comes before the Start of a convolution or a pooling, whose x and y are its image and its
// filters.
struct Layer {
  Operand table;  // its third input; it has no name for a pooling
  Number multiply_adds = 0;
  Number peak_multiply_adds = 0;  // that its engine can do in one cycle
};

// ---- MLU boards. Launches and copies are numbered together.

// A place in a kernel. Sites are numbered from 0 in the order of these events.
struct Site {
  Text builtin;  // empty in scalar code
  Text function;
  Text file;
  Number line = 0;
};

// Its Spans follow, and then its Return.
struct Launch {
  Number time = 0;
  Number number = 0;
  Text kernel;
  Number x = 0, y = 0, z = 0;
  Number clusters = 0;  // of a Union job; 0 for Block tasks
};

// What one part of a core did for a while. Each lane of a core has its spans in order of time.
struct Span {
  enum class Lane : std::uint8_t { task, scalar, wait, barrier, io, move, compute, count };
  static constexpr Number cluster_width = 5;  // a cluster's memory core, and then its four others
  Number time = 0;
  Number duration = 0;
  Number core = 0;
  Lane lane = Lane::task;
  Number site = 0;    // of all but a task
  Number amount = 0;  // a task's number, or the count that a builtin was given
  Number dram_bytes = 0;
};

struct Return {
  Number time = 0;
  Number duration = 0;  // with the chip to itself
  Number dram_bytes = 0;
  Number dram_peak_bytes = 0;  // what DRAM could have carried in that time
  Number chip_cores = 0;       // that have a vector unit
  bool stopped = false;
  Number pins = 0;
};

struct Copy {
  enum class Path : std::uint8_t { to_device, to_host, within_device, fill, count };
  Number time = 0;
  Number duration = 0;
  Number number = 0;
  Path path = Path::to_device;
  Number bytes = 0;
  Number data = 0;  // a digest of those bytes
};

// ---- Boards of the family "soc". presil does not know their devices' commands, so an operation
// runs from the first register write after a wait to the next such write.

// Follows the Board. The paths in the board file start from that file's folder.
struct BoardPath {
  Text path;  // from the recording's folder
};

// Devices are numbered from 0 in the order of these events.
struct Device {
  Text name;
  Number window_bytes = 0;  // of each slave port
};

// Its Done comes before the next Begin.
struct Begin {
  Number time = 0;
  Number number = 0;
  Number device = 0;  // that gets its first write
};

// One beat of the CPU at a slave port.
struct Access {
  static constexpr Number max_bytes = 128;
  Number time = 0;  // at which it began
  Number device = 0;
  Number offset = 0;  // from the device's first window
  bool writes = false;
  Text bytes;
};

// What the devices see of memory from now on, where that differs from what earlier events gave.
// Memory starts as zeros.
struct CpuData {
  Number time = 0;
  Number address = 0;
  Text bytes;
};

// What a device's masters have written, up to that time.
struct DeviceData {
  Number time = 0;
  Number device = 0;
  Number address = 0;
  Text bytes;
};

struct Line {
  Number time = 0;
  Number device = 0;
  bool is_high = false;
};

// The device will do nothing more until it is accessed.
struct Settled {
  Number device = 0;
};

// What one master has moved in the operation that is about to be Done.
struct Traffic {
  Number time = 0;  // of its first burst
  Number duration = 0;
  Number device = 0;
  Text master;
  Number bytes_read = 0;
  Number bytes_written = 0;
  Number stall_cycles = 0;
};

struct Done {
  Number time = 0;  // of its last access, burst or interrupt
  Number cycles = 0;
  Number data = 0;  // a digest of the bytes written and the registers read
  Number pins = 0;  // a digest of the RTL's pins, or 0
};

// ---- The last event of a run.
struct End {
  Number status = 0;  // that presil exits with
};

using Event = std::variant<Board, Write, Read, Memory, Start, Finish, Site, Launch, Span, Return,
                           Copy, End, Process, OwnScale, BoardPath, Device, Begin, Access, CpuData,
                           DeviceData, Line, Settled, Traffic, Done, ControlCheck, Layer>;

// Gets the events of one board after those of another. May throw Error.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void take(const Event& event) = 0;
  // No event has come for a while.
  virtual void idle() {}
};

// For std::visit.
template <typename... Cases>
struct Overload : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overload(Cases...) -> Overload<Cases...>;

}  // namespace presil::event
