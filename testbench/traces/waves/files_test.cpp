// The reader and the writer, against values known here and against GTKWave's converters.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "testbench/support/run.h"
#include "testbench/traces/waves/any_text.h"
#include "traces/waves/writer.h"

namespace presil::waves::test {
namespace {

using presil::test::Scratch;
using testing::HasSubstr;
using History = std::map<std::string, std::map<std::uint64_t, std::string>>;

std::string sample() {
  return read_file(presil::test::source("testbench/traces/waves/samples/all_kinds.vcd"));
}

// Each value that differs from the one before.
History history_of(Reader reader) {
  History history;
  while (reader.step()) {
    for (const Variable& variable : reader.header().variables) {
      auto& values = history[reader.header().path(variable) + range_text(variable)];
      const std::string_view value = reader.value(variable.signal);
      if (values.empty() || values.rbegin()->second != value) values[reader.time()] = value;
    }
  }
  return history;
}

History history_of_text(const std::string& text) {
  return history_of(Reader(std::make_unique<TextSource>(text)));
}

std::string refusal_of(const std::string& text) {
  try {
    history_of_text(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(WaveReader, ReadsEveryKindOfValue) {
  const History expected{{"top.clock", {{0, "0"}, {1, "1"}, {2, "0"}, {4, "x"}}},
                         {"top.bus[7:0]", {{0, "xxxxxxxx"}, {1, "00000101"}, {4, "zzzzzzz1"}}},
                         {"top.nine[0:3]", {{0, "uuuu"}, {1, "wlh-"}}},
                         {"top.level", {{0, "0"}, {1, "-1500"}}},
                         {"top.state", {{0, "idle"}, {1, "in use"}}},
                         {"top.tick", {{0, "x"}, {1, "1"}}},
                         {"top.odd.block.same_clock", {{0, "0"}, {1, "1"}, {2, "0"}, {4, "x"}}},
                         {"top.odd.block.a+b", {{0, "z"}, {2, "x"}}},
                         {"top.odd.block.split[1]", {{0, "0"}, {2, "1"}}},
                         {"top.odd.block.split[0]", {{0, "1"}}},
                         {"top.odd.block.cell[2]", {{0, "000"}, {2, "111"}}}};
  EXPECT_EQ(history_of_text(sample()), expected);
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : sample()) windows += c == '\n' ? "\r\n" : std::string(1, c);
  const Scratch scratch;
  EXPECT_EQ(history_of(Reader(scratch.write("saved.txt", windows))), expected);
}

TEST(WaveReader, TakesTheLibertiesOfRealSimulators) {
  const History expected{{"a", {{0, "1"}, {6, "0"}}}, {"v[1:0]", {{0, "01"}, {6, "10"}}}};
  EXPECT_EQ(history_of_text("$scope module $end $var wire 1 ! a $end $var wire 2 \" v[1:0] $end\n"
                            "$upscope $end $dumpvars 1 ! b0b01 \" #6.0 0! b0010 \"\n"),
            expected);
}

TEST(WaveReader, NamesTheLineAndTheCause) {
  const std::string head = "$var wire 2 ! a $end\n$enddefinitions $end\n#5\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"hello\n", "text:1: 'hello' stands where a keyword such as $var should, so this is neither"},
      {head + "1?\n", "text:4: no variable has the code '?'"},
      {head + "\n\nb102 !\n", "text:6: the value '102' does not fit a variable of 2 bits"},
      {head + "b12 !\n", "has a digit other than"},
      {head + "#4\n", "time goes back, from 5 to 4"},
      {head + "#7.5\n", "not a whole number"},
      {head + "#18446744073709551616\n", "below 2^64"},
      {head + "r1.5 !\n", "has bits, but is given a real"},
      {head + "pD 6 0 !\n", "extended VCD"},
      {head + std::string(9, '\0') + "\n", "text:4: a zero byte"},
      {head + "$dumpvars b1 !\n", "cut short"},
      {head + "b1\n", "cut short"},
      {head + "b1 !", "cut short"},
      {head + std::string(2 << 20, '1'), "longer than 1 MiB"},
      {"$timescale 3 weeks $end\n", "time scale '3weeks'"},
      {"$var wire 1048577 ! a $end\n", "more than 1048576 bits"},
      {"$var wire 1 ! " + std::string(5000, 'a') + " $end\n", "longer than 4096 bytes"},
      {"$var wire 1 ! a $end $var wire 2 ! b $end\n", "different sizes"}};
  for (const auto& [text, words] : cases) EXPECT_THAT(refusal_of(text), HasSubstr(words));
  std::string huge;
  for (int i = 0; i < 257; ++i) huge += fmt::format("$var wire 1048576 c{0} v{0} $end\n", i);
  EXPECT_THAT(refusal_of(huge), HasSubstr("text:257: the signals have more than 268435456 bits"));
}

TEST(WaveReader, RefusesMutatedTextCleanlyOrReadsItConsistently) {
  std::mt19937_64 random(1);
  const std::string original = sample();
  std::map<Outcome, int> outcomes;
  for (int n = 0; n < 20'000; ++n) {
    std::string text = original;
    for (std::uint64_t edits = 1 + random() % 3; edits-- != 0;) {
      const std::size_t at = random() % text.size();
      const std::string piece = random() % 2 != 0
                                    ? original.substr(random() % original.size(), random() % 20)
                                    : std::string(random() % 2, static_cast<char>(random()));
      text.replace(at, random() % 4, piece);
    }
    const Outcome outcome = compare_with_itself(text);
    ASSERT_NE(outcome, Outcome::wrong) << text;
    ++outcomes[outcome];
  }
  EXPECT_GT(outcomes[Outcome::refused], 2000);
  EXPECT_GT(outcomes[Outcome::equal], 2000);
}

// Random values for signals of many widths, a real and a text.
History write_random(const std::string& file, std::uint64_t steps) {
  Header header;
  for (int i = 0; i < 200; ++i)
    header.add(fmt::format("top.part{}.v{}", i % 3, i), 1 + i * i % 150);
  header.add("top.real", Type::real);
  header.add("words", Type::text);
  Writer writer(file, header);
  History history;
  std::mt19937_64 random(2);
  for (std::uint64_t step = 0, time = 0; step < steps; ++step, time += 1 + random() % 9) {
    writer.at(time);
    for (const Variable& variable : header.variables) {
      if (step != 0 && random() % 4 != 0) continue;
      const Shape shape = header.shapes[variable.signal];
      const std::uint64_t number = random() % 1000;
      std::string value =
          shape.type == Type::text ? fmt::format("a \\{}", number) : fmt::format("{}.25", number);
      if (shape.bits != 0) value = fmt::format("{:0>150b}", number).substr(150 - shape.bits);
      shape.bits != 0 ? writer.set(variable.signal, number) : writer.set(variable.signal, value);
      auto& values = history[header.path(variable) + range_text(variable)];
      if (values.empty() || values.rbegin()->second != value) values[time] = value;
    }
  }
  writer.close();
  return history;
}

TEST(WaveWriter, WritesWhatGtkwaveAndTheReaderReadBack) {
  const Scratch scratch;
  const History expected = write_random(scratch.path("w.vcd"), 300);
  write_random(scratch.path("w.fst"), 300);
  ASSERT_EQ(capture({{"fst2vcd", "-o", scratch.path("back.vcd"), scratch.path("w.fst")}}).status,
            0);
  ASSERT_EQ(capture({{"vcd2fst", scratch.path("w.vcd"), scratch.path("back.fst")}}).status, 0);
  ASSERT_EQ(
      capture({{"vcd2fst", "-Z", "-c", scratch.path("w.vcd"), scratch.path("zip.fst")}}).status, 0);
  for (const char* file : {"w.vcd", "w.fst", "back.vcd", "back.fst", "zip.fst"}) {
    EXPECT_TRUE(history_of(Reader(scratch.path(file))) == expected) << file;
  }
}

TEST(WaveWriter, RefusesAnEarlierTimeAndAWrongWidth) {
  const Scratch scratch;
  Header header;
  const Signal signal = header.add("a", 3);
  Writer writer(scratch.path("w.fst"), header);
  writer.at(5);
  EXPECT_THROW(writer.at(4), Error);
  EXPECT_THROW(writer.set(signal, "01"), Error);
}

TEST(WaveReader, RefusesEveryCutOfAnFstAndSurvivesDamage) {
  const Scratch scratch;
  write_random(scratch.path("w.fst"), 5);
  const std::string whole = read_file(scratch.path("w.fst"));
  for (std::size_t size = 0; size < whole.size(); size += 1 + size / 50) {
    EXPECT_THROW(Reader(scratch.write("cut.fst", whole.substr(0, size))), Error) << size;
  }
  std::mt19937_64 random(3);
  int refused = 0;
  for (int n = 0; n < 100; ++n) {
    std::string damaged = whole;
    for (int i = 0; i < 8; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      for (Reader reader(scratch.write("bad.fst", damaged)); reader.step();) {
      }
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
  // The library never returns from these names, which end in zeros.
  const std::string endless = whole.substr(0, whole.size() - 2) + std::string(2, '\0');
  EXPECT_THROW(Reader(scratch.write("endless.fst", endless)), Error);
}

}  // namespace
}  // namespace presil::waves::test
