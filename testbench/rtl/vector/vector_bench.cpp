// The vector unit's RTL as a kernel's builtins reach it, beside the same RTL in a bare C++ loop.
#include <Vvector.h>
#include <fmt/core.h>

#include <cstring>

#include "testbench/bench/support/race.h"
#include "testbench/rtl/vector/rig.h"
#include "testbench/support/run.h"

namespace presil::rtl::test {
namespace {

// The least that runs an instruction: an NRAM that never stalls and checks nothing.
class Bare {
 public:
  explicit Bare(std::byte* nram) : nram_(nram), unit_(&context_) {
    unit_.rst_ni = unit_.op_valid_i = 0;
    clock();
    unit_.rst_ni = unit_.nram_grant_i = 1;
  }

  void run(const Instruction& instruction) {
#define PRESIL_DRIVE(name, type, bits) unit_.name = instruction.name;
    PRESIL_VECTOR_INSTRUCTION(PRESIL_DRIVE)
    unit_.op_valid_i = 1;
    for (bool done = false; !done; unit_.op_valid_i = 0) {
      const std::array<const std::byte*, 4>& due = reads_[slot_];
      const std::array ports{&unit_.a_even_i, &unit_.a_odd_i, &unit_.b_even_i, &unit_.b_odd_i};
      for (int i = 0; i < 4; ++i) {
        if (due[i] != nullptr) std::memcpy(ports[i]->data(), due[i], 128);
      }
      reads_[slot_] = {line(unit_.a_banks_o & 1, unit_.a_even_row_o, 0),
                       line(unit_.a_banks_o & 2, unit_.a_odd_row_o, 1),
                       line(unit_.b_banks_o & 1, unit_.b_even_row_o, 0),
                       line(unit_.b_banks_o & 2, unit_.b_odd_row_o, 1)};
      slot_ = slot_ == 2 ? 0 : slot_ + 1;
      if (unit_.w_valid_o != 0) {
        write(line(1, unit_.w_even_row_o, 0), unit_.w_even_strobe_o);
        write(line(1, unit_.w_odd_row_o, 1), unit_.w_odd_strobe_o);
        done = unit_.w_last_o != 0;
      }
      clock();
    }
  }

 private:
  void clock() {
    unit_.clk_i = 0;
    unit_.eval();
    unit_.clk_i = 1;
    unit_.eval();
  }

  std::byte* line(int wanted, unsigned row, unsigned bank) {
    return wanted != 0 ? nram_ + (2 * row + bank) * 128 : nullptr;
  }

  void write(std::byte* to, const VlWide<4>& strobe) {
    const auto* from = reinterpret_cast<const std::byte*>(unit_.w_data_o.data());
    for (int part = 0; part < 4; ++part, to += 32, from += 32) {
      if (strobe[part] == ~0U) {
        std::memcpy(to, from, 32);
        continue;
      }
      for (unsigned left = strobe[part]; left != 0; left &= left - 1) {
        to[std::countr_zero(left)] = from[std::countr_zero(left)];
      }
    }
  }

  std::byte* nram_;
  VerilatedContext context_;
  Vvector unit_;
  std::array<std::array<const std::byte*, 4>, 3> reads_{};
  int slot_ = 0;
};

struct Case {
  std::string title;
  std::string builtin;
  mlu::Type type;
  mlu::Arguments arguments;
  std::uint64_t cycles = 1'000'000;  // of a run
};

// In the order of programs/speed.mlu.
const std::vector<Case> cases{
    {"add, 8192 floats", "__bang_add", mlu::Type::f32, {.n = 8192}, 300'000},
    {"multiply, 16384 halves", "__bang_mul", mlu::Type::f16, {.n = 16384}, 200'000},
    {"bitwise and, 32 KiB", "__bang_band", mlu::Type::i32, {.n = 8192}},
    {"float to half, 1001 unaligned",
     "__bang_float2half_rd",
     mlu::Type::f32,
     {.dst = 6, .a = 4, .n = 1001}},
    {"2x2 max-pool, 8x8x96 floats",
     "__bang_maxpool",
     mlu::Type::f32,
     {.channels = 96, .height = 8, .width = 8, .kh = 2, .kw = 2, .stride_w = 2, .stride_h = 2}},
    {"add, 32 floats", "__bang_add", mlu::Type::f32, {.n = 32}}};

std::function<void()> program(const std::vector<std::string>& options, std::size_t which,
                              std::uint64_t repeats, int tasks = 1) {
  std::vector<std::string> arguments{"run"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(),
                   {"--", presil::test::built("tests/mlu/speed"), std::to_string(which),
                    std::to_string(repeats), std::to_string(tasks)});
  return [arguments] {
    const Output output = presil::test::presil(arguments);
    if (output.status != 0) throw std::runtime_error(output.err);
  };
}

void run() {
  std::vector<std::vector<double>> times;
  std::vector<double> paces;
  for (std::size_t which = 0; which < cases.size(); ++which) {
    const Case& each = cases[which];
    Rig rig("mlu300", {}, 3 << 15);
    const mlu::Builtin& builtin = *std::ranges::find_if(
        mlu::builtins(),
        [&](const mlu::Builtin& b) { return b.name == each.builtin && b.type == each.type; });
    // The same values as in speed.mlu: normal, of either sign, as floats and as halves.
    for (std::uint32_t i = 0, state = 1; i < 1 << 14; ++i) {
      const std::uint32_t bits =
          ((state = state * 1664525 + 1013904223) & 0x83FF'8FFF) + 0x3C00'3000;
      std::memcpy(&rig.nram[4 * i], &bits, 4);
    }
    const Call call = rig.plain_call(builtin, each.arguments);
    std::vector<std::byte> nram = rig.nram;
    Bare bare(nram.data());
    bare.run(call.encoded.instruction);
    if (!rig.check(call).empty() || nram != rig.nram)
      throw std::runtime_error("the results differ");
    const std::uint64_t repeats = each.cycles / rig.cycles;
    times.push_back(bench::race({[&] {
                                   for (std::uint64_t i = 0; i < repeats; ++i)
                                     bare.run(call.encoded.instruction);
                                 },
                                 program({"--engine", "rtl", "--check", "off"}, which, repeats),
                                 program({"--engine", "rtl"}, which, repeats),
                                 program({"--engine", "lockstep"}, which, repeats)},
                                1));
    paces.push_back(double(repeats * rig.cycles) / times.back()[1] / 1e6);
  }
  const std::array<std::string, 3> ways{"--engine rtl --check off", "--engine rtl",
                                        "--engine lockstep"};
  for (std::size_t way = 0; way < ways.size(); ++way) {
    bench::table("A whole run with " + ways[way] + ", against the Verilated unit alone",
                 "bare loop");
    for (std::size_t i = 0; i < cases.size(); ++i) {
      bench::row(way == 0 ? fmt::format("{}: {:.1f} M", cases[i].title, paces[i]) : cases[i].title,
                 times[i][way + 1], times[i][0], way == 2 ? 0 : 0.8);
    }
  }
  bench::table("One builtin on each of 4 cores, on a chip of 64 and on one of 4", "4 cores");
  const auto chips = bench::race({program({"--engine", "rtl", "--board", "mlu290"}, 5, 1, 4),
                                  program({"--engine", "rtl", "--board", "mlu220"}, 5, 1, 4)},
                                 1);
  bench::row("a whole run", chips[0], chips[1]);
}

}  // namespace
}  // namespace presil::rtl::test

int main() { presil::rtl::test::run(); }
