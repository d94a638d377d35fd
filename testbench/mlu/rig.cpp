#include "testbench/mlu/rig.h"

#include <cmath>
#include <cstring>
#include <regex>

#include "models/base/simd/dispatch.h"
#include "models/boards/catalog.h"
#include "models/mlu/core/machine.h"
#include "sim/mlu/runtime/chip_file.h"

namespace presil::test {
namespace {

constexpr std::int64_t nram_bytes = 256 << 10;

struct Call {
  std::uint32_t id;
  std::vector<std::int64_t> words;
  std::uint32_t result = 0;
};

bool is_long(const mlu::Builtin& builtin) {
  return size_of(builtin.type) == 8 || size_of(builtin.result) == 8;
}

void call_builtin(const void* argument) {
  Call& call = *const_cast<Call*>(static_cast<const Call*>(argument));
  const std::vector<std::int64_t>& w = call.words;
  call.result = presil_mlu_call(call.id, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                w[10], w[11]);
}

}  // namespace

struct Rig::State final : mlu::Observer, mlu::Checker {
  struct Expectation {
    Array place;
    double value;
    double tolerance;
    std::optional<std::uint32_t> bits;
  };

  explicit State(const std::string& board) : machine(mlu::read_chip(find_board(board)), *this) {
    machine.attach(*this);
  }

  void operation(const mlu::Core&, const mlu::Operation& operation) override {
    for (const mlu::Access& access : operation.accesses) {
      if (!access.write || access.region.bytes == 0) continue;
      access.region.for_each(
          [&](std::int64_t begin, std::int64_t bytes) { announced.push_back({begin, bytes}); });
    }
  }
  void begin(const mlu::Launch&, std::span<mlu::Variable* const>) override {}
  void end() override {}
  void task_begins(const mlu::Core&) override {}
  void turn_begins(const mlu::Core&) override {}
  void releasing(mlu::Object&) override {}
  void probe(const mlu::Core&, const mlu::Builtin&, const mlu::Access&) override {}
  void skips(const mlu::Core&, const mlu::Builtin&, const mlu::Access&) override {}
  void empty(const mlu::Core&, const mlu::Builtin&, const char*) override {}
  void barrier_released(std::span<mlu::Core* const>) override {}
  bool unwritten_argument(const mlu::Core&, const mlu::Builtin&) override { return true; }
  void found(const mlu::Core&, Finding finding) override { ADD_FAILURE() << finding.message; }
  void stopped(const Finding& finding) override { ADD_FAILURE() << finding.message; }
  void progress() override {}

  mlu::Machine machine;
  std::byte* nram = machine.allocate(mlu::Space::nram, nram_bytes).begin;
  std::int64_t used = 0;
  std::vector<Expectation> expected;
  std::vector<mlu::Region> announced;
};

std::string operation_of(const mlu::Builtin& builtin) {
  static const std::regex decoration(
      "^__(bang|cn_vector|cn_scalar)_(cycle_|active_|taylor._|accurate_)?|"
      "(_scalar|_const|hp|ual|_greater_1)?(_(b?f|[su])[0-9]+(_rn)?)?$");
  static const std::map<std::string, std::string> of_library{{"negate", "neg"},
                                                             {"rcp", "recip"},
                                                             {"exp2", "pow2"},
                                                             {"max", "maximum"},
                                                             {"min", "minimum"},
                                                             {"mod", "rem"},
                                                             {"and", "band"},
                                                             {"or", "bor"},
                                                             {"xor", "bxor"},
                                                             {"not", "bnot"},
                                                             {"shift_left", "sll"},
                                                             {"shift_right_logical", "srl"},
                                                             {"shift_right_arithmetic", "sra"}};
  if (builtin.name == "__bang_log") return "log2";
  const std::string name = std::regex_replace(builtin.name, decoration, "");
  return builtin.name.starts_with("__cn_") && of_library.contains(name) ? of_library.at(name)
                                                                        : name;
}

std::vector<Setup> Rig::setups() {
  std::vector<test::Setup> all;
  for (const char* board : {"mlu270", "mlu370"}) {
    for (const std::int64_t set : {HWY_SSSE3, HWY_AVX2, HWY_AVX3}) all.push_back({board, set});
  }
  return all;
}

std::string Rig::setup_name(const testing::TestParamInfo<test::Setup>& info) {
  return info.param.board + "_" + hwy::TargetName(info.param.instruction_set);
}

Rig::Rig() = default;
Rig::~Rig() { simd::current_target() = simd::supported_targets().front(); }

void Rig::SetUp() {
  if (std::ranges::count(simd::supported_targets(), GetParam().instruction_set) == 0) {
    GTEST_SKIP() << "this processor lacks the instruction set";
  }
  simd::current_target() = GetParam().instruction_set;
  state_ = std::make_unique<State>(GetParam().board);
}

void Rig::for_each(mlu::Shape shape, const std::function<void(const mlu::Builtin&)>& test,
                   bool longs) {
  int tested = 0;
  for (const mlu::Builtin& builtin : mlu::builtins()) {
    if (builtin.shape != shape || builtin.since > (mlu200 ? 300 : 592)) continue;
    if (is_long(builtin) != longs) continue;
    SCOPED_TRACE(builtin.name + "(" + builtin.family->signature + ") of " + type_of(builtin));
    test(builtin);
    ++tested;
    if (HasFailure()) return;
  }
  EXPECT_GT(tested, 0);
}

Array Rig::array(const std::string& type, std::int64_t count) {
  const Format format(type);
  const std::int64_t begin =
      (state_->used + 255) / 64 * 64 + static_cast<int>(random() % 16) * format.bytes;
  state_->used = begin + count * format.bytes;
  if (state_->used + 256 > nram_bytes) throw std::length_error("the rig's NRAM is full");
  const Array made{mlu::word(state_->nram) + begin, format};
  for (std::int64_t i = 0; i < count; ++i) put(made + i, format.draw(random));
  return made;
}

Array Rig::destination(int round, const std::string& type, std::int64_t n, const Array& a,
                       const Array& b) {
  const Array apart = array(type, n);
  return std::array{apart, a.as(type), b.as(type), (a + 4).as(type), apart}.at(round % 5);
}

void Rig::put(const Array& place, std::uint32_t bits) {
  std::memcpy(mlu::as(place.address), &bits, place.format.bytes);
}

std::uint32_t Rig::bits(const Array& place) const {
  std::uint32_t found = 0;
  std::memcpy(&found, mlu::as(place.address), place.format.bytes);
  return found;
}

double Rig::value(const Array& place) const { return place.format.value(bits(place), mlu200); }

void Rig::expect(const Array& place, double value, double tolerance) {
  if (!place.format.is_real) return expect_bits(place, place.format.bits(value));
  state_->expected.push_back({place, value, tolerance, std::nullopt});
}

void Rig::expect_bits(const Array& place, std::uint32_t bits) {
  state_->expected.push_back({place, 0, 0, bits});
}

std::uint32_t Rig::call(const mlu::Builtin& builtin, std::vector<std::int64_t> arguments) {
  State& state = *state_;
  EXPECT_EQ(arguments.size(), builtin.fields.size());
  arguments.resize(12);
  const std::vector<std::byte> before(state.nram, state.nram + state.used + 256);
  const auto restore = [&](std::vector<std::byte>& copy, std::int64_t address, std::int64_t bytes) {
    const std::int64_t offset = address - mlu::word(state.nram);
    std::memcpy(&copy.at(offset), &before.at(offset), bytes);
  };

  Call request{static_cast<std::uint32_t>(&builtin - mlu::builtins().data()), arguments};
  const mlu::Kernel kernel{.unchecked = call_builtin, .checked = call_builtin};
  state.machine.run({&kernel, &request});

  std::vector<std::byte> unexpected(state.nram, state.nram + before.size());
  std::vector<std::byte> unannounced = unexpected;
  for (const mlu::Region& region : std::exchange(state.announced, {})) {
    restore(unannounced, region.begin, region.bytes);
  }
  int index = 0;
  for (const auto& [place, wanted, tolerance, wanted_bits] : std::exchange(state.expected, {})) {
    const double got = place.format.value(bits(place));
    const bool same = got == wanted && std::signbit(got) == std::signbit(wanted);
    const bool right = wanted_bits ? bits(place) == *wanted_bits
                                   : same || (std::isnan(got) && std::isnan(wanted)) ||
                                         std::abs(got - wanted) < tolerance;
    if (!right && !HasFailure()) {
      ADD_FAILURE() << "result " << index << " is " << std::hexfloat << got << ", not "
                    << (wanted_bits ? place.format.value(*wanted_bits) : wanted);
    }
    restore(unexpected, place.address, place.format.bytes);
    ++index;
  }
  EXPECT_TRUE(unexpected == before) << "it wrote outside its result";
  EXPECT_TRUE(unannounced == before) << "it wrote bytes that it did not announce";
  state.used = 0;
  return request.result;
}

std::uint32_t Rig::call_with(const mlu::Builtin& builtin,
                             const std::map<std::string, std::int64_t>& named) {
  std::vector<std::int64_t> arguments;
  for (const mlu::Parameter& parameter : parameters_of(*builtin.family)) {
    arguments.push_back(parameter.name.starts_with("scratch") ? 0 : named.at(parameter.name));
  }
  return call(builtin, arguments);
}

}  // namespace presil::test
