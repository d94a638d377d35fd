// The builtins that run inline, and the table against a survey of public kernels.
#include <fmt/core.h>

#include <set>

#include "models/mlu/isa/builtin.h"
#include "testbench/mlu/programs.h"

namespace presil::test {
namespace {

using mlu::Builtin;

// The call of a scalar builtin's vector form on d, a and b, if it has one.
std::string vector_call(const Builtin& scalar) {
  const std::string name = scalar.name.starts_with("__cn_scalar")
                               ? "__cn_vector" + scalar.name.substr(11)
                               : "__bang" + scalar.name.substr(1);
  const auto twin = std::ranges::find(mlu::builtins(), name, &Builtin::name);
  if (twin == mlu::builtins().end() || twin->shape != mlu::Shape::map) return "";
  if (name.starts_with("__bang")) {
    return name + (twin->fields.size() == 4 ? "(d, a, n, 0)" : "(d, a, n)");
  }
  return name + (twin->fields.size() == 4 ? "(n, d, a, b)" : "(n, d, a)");
}

// The vector forms are held to the oracle.
TEST(MluScalars, EqualTheirVectorForms) {
  std::string lines;
  std::set<std::string> bodies;
  for (const Builtin& builtin : mlu::builtins()) {
    if (builtin.shape != mlu::Shape::scalar || builtin.family->returns == "void") continue;
    const std::string twin = vector_call(builtin);
    const std::string types = fmt::format("{}, {}", name_of(builtin.result), name_of(builtin.type));
    const std::string& body = builtin.family->body;
    if (twin.empty() ||
        !bodies.insert(fmt::format("{} {} {}", body, types, static_cast<int>(builtin.rounding)))
             .second) {
      continue;
    }
    lines += fmt::format(
        "SAME({}, {}({}), {}, {});\n", types, builtin.name,
        builtin.fields.size() == 1 ? "a" : "a, b", twin,
        builtin.name.find("cast") != std::string::npos || !builtin.name.starts_with("__cn"));
  }
  ASSERT_GT(bodies.size(), 300);
  const Scratch scratch;
  scratch.write("pairs.h", lines);
  const Output made =
      presil({"cc", source("testbench/mlu/programs/scalars.mlu"), "-O0", "-I", scratch.path(),
              "--bang-mlu-arch=mtp_592", "-o", scratch.path("app")});
  ASSERT_EQ(made.status, 0) << made;
  const auto result = run({"--check", "off"}, {scratch.path("app")});
  EXPECT_EQ(result.out, fmt::format("{} are the same\n", bodies.size())) << result;
}

TEST(MluShorthands, DoWhatTheirNamesSay) {
  for (const char* name : {"forms", "atomics", "random_bits"}) {
    const auto result = scenario("shorthands", name);
    EXPECT_THAT(result.out, testing::AnyOf("", "passed\n")) << result;
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.kinds(), testing::IsEmpty()) << result;
  }
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// Each row is a name, two counts of files, the numbers of arguments, pointer types, and a kind.
TEST(MluConformance, HasEveryNameAndFormOfMmcvAndMluOps) {
  const std::string survey = conformance("facts/bang-builtins.tsv");
  if (survey.empty()) GTEST_SKIP() << "there is no conformance folder";
  std::string program = "namespace survey {\n";
  for (const std::string& line : split(read_file(survey), '\n')) {
    const std::vector<std::string> row = split(line, '\t');
    const std::string& name = row.at(0);
    if (name == "name") continue;
    program += name.starts_with('#') ? name + (name.ends_with("walign") ? "(64)\n" : "\n")
                                     : fmt::format("#ifndef {0}\nusing ::{0};\n#endif\n", name);
    if (name == "#pragma unroll") program.resize(program.size() - name.size() - 1);
    std::set<std::string> counts;
    for (const Builtin& builtin : mlu::builtins()) {
      if (builtin.name == name) counts.insert(std::to_string(builtin.fields.size()));
    }
    for (const std::string& count : split(row.at(3), ',')) {
      // The survey also found `__bang_abs(x)` in a comment.
      if (counts.empty() || (name == "__bang_abs" && count == "1")) continue;
      EXPECT_TRUE(counts.contains(count)) << name << " with " << count << " arguments";
    }
  }
  const Scratch scratch;
  const Output made =
      presil({"cc", "-c", scratch.write("survey.mlu", program + "}\n"), "--bang-device-only",
              "--bang-mlu-arch=mtp_592", "-o", scratch.path("survey.o")});
  EXPECT_EQ(made.status, 0) << made;
}

}  // namespace
}  // namespace presil::test
