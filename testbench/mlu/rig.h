// Calls one builtin on a simulated core, and compares all of its NRAM with what an oracle expects.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "models/mlu/isa/builtin.h"
#include "testbench/mlu/oracle.h"

namespace presil::test {

// A place in the rig's NRAM.
struct Array {
  std::int64_t address;
  Format format;

  [[nodiscard]] Array operator+(std::int64_t elements) const {
    return {address + elements * format.bytes, format};
  }
  [[nodiscard]] Array as(const std::string& type) const { return {address, Format(type)}; }
};

struct Setup {
  std::string board;
  std::int64_t instruction_set;  // a Highway target
};

class Rig : public testing::TestWithParam<test::Setup> {
 public:
  static std::vector<test::Setup> setups();
  static std::string setup_name(const testing::TestParamInfo<test::Setup>& info);

 protected:
  Rig();
  ~Rig() override;
  void SetUp() override;

  // Runs `test` on each overload of that shape, until one fails: with `longs` those of 64-bit
  // integers, and else the others.
  void for_each(mlu::Shape shape, const std::function<void(const mlu::Builtin&)>& test,
                bool longs = false);

  // A new array of drawn values, at an address that is aligned to its element only.
  Array array(const std::string& type, std::int64_t count);
  // By the round: apart, on the first or the second source, or partly over the first.
  Array destination(int round, const std::string& type, std::int64_t n, const Array& a,
                    const Array& b);
  void put(const Array& place, std::uint32_t bits);
  // Both as things were before the call.
  [[nodiscard]] std::uint32_t bits(const Array& place) const;
  [[nodiscard]] double value(const Array& place) const;

  // Any NaN matches any other. Zeros must have the same sign unless there is a tolerance.
  void expect(const Array& place, double value, double tolerance = 0);
  void expect_bits(const Array& place, std::uint32_t bits);

  // Checks the expectations, that no other byte changed, and that the builtin announced every byte
  // that it changed. Then forgets all arrays.
  std::uint32_t call(const mlu::Builtin& builtin, std::vector<std::int64_t> arguments);
  // The same with arguments by the names that the manual gives them.
  std::uint32_t call_with(const mlu::Builtin& builtin,
                          const std::map<std::string, std::int64_t>& named);

  bool mlu200 = GetParam().board == "mlu270";
  std::mt19937 random{20240607};

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// What an elementwise builtin's name says that it does, under one name for each operation.
std::string operation_of(const mlu::Builtin& builtin);

inline std::string type_of(const mlu::Builtin& builtin) {
  return std::string(name_of(builtin.type));
}

}  // namespace presil::test
