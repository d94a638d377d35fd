// A kernel grows by one random statement at a time. The interpreter tries each, and it is kept only
// if the kernel is still correct, or if it adds the one fault that the kernel is meant to have.
#include "testbench/mlu/generated/kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <random>

namespace presil::test::generated {
namespace {

constexpr std::string_view preamble = R"(#include <bang.h>
struct Pair { unsigned first; char tag; unsigned second; };
struct Shape { unsigned dims[6]; };
__mlu_const__ unsigned table[4] = {3, 1, 4, 1};
__mlu_func__ unsigned get(const unsigned* from, unsigned i) { return from[i]; }
__mlu_func__ void put(unsigned* to, unsigned i, unsigned value) { to[i] = value; }
__attribute__((noinline)) __mlu_func__ unsigned far_get(const unsigned* from, unsigned i) { return from[i]; }
__attribute__((noinline)) __mlu_func__ void far_put(unsigned* to, unsigned i, unsigned value) { to[i] = value; }
__attribute__((noinline)) __mlu_func__ unsigned far_same(unsigned value) { return value; }
__attribute__((noinline)) __mlu_func__ unsigned far_dim(Shape shape, unsigned i) { return shape.dims[i]; }
__mlu_func__ unsigned if_small(unsigned value) { if (value < 9) return value; }
)";
constexpr std::string_view kernel_start =
    "__mlu_global__ void kernel{}(const unsigned* in, unsigned* out, Pair* pairs, Shape shape) {{\n"
    "  unsigned a, b, c, small[4], large[40]; Pair pair; __nram__ unsigned tile[8]; "
    "__nram__ Pair kept;\n";
constexpr std::string_view main_function = R"(int main(int, char** arguments) {{
  void (*kernels[])(const unsigned*, unsigned*, Pair*, Shape) = {{{}}};
  unsigned values[8] = {{0, 1, 2, 3, 5, 8, 31, 33}}, *in, *out;
  Pair pair = {{}}, *pairs;
  cnrtMalloc((void**)&in, sizeof values), cnrtMalloc((void**)&out, sizeof values);
  cnrtMalloc((void**)&pairs, sizeof pair);
  cnrtMemcpy(in, values, sizeof values, cnrtMemcpyHostToDev);
  cnrtMemset(out, 0, sizeof values), cnrtMemset(pairs, 0, sizeof pair);
  kernels[atoi(arguments[1])]<<<cnrtDim3_t{{1, 1, 1}}, cnrtFuncTypeBlock, nullptr>>>(
      in, out, pairs, Shape{{{{2, 7, 0, 4, 6, 1}}}});
  cnrtMemcpy(values, out, sizeof values, cnrtMemcpyDevToHost);
  cnrtMemcpy(&pair, pairs, sizeof pair, cnrtMemcpyDevToHost);
  for (unsigned value : values) printf("%u ", value);
  printf("%u %u ", pair.first, pair.second);
  cnrtFree(in), cnrtFree(out), cnrtFree(pairs);
}}
)";

std::vector<Value> written(std::initializer_list<std::uint32_t> numbers) {
  std::vector<Value> values;
  for (const std::uint32_t number : numbers) values.push_back(Value::of(number));
  return values;
}

Machine machine_at_start() {
  Machine machine;
  for (const auto& [name, size] : std::map<std::string, std::size_t>{{"a", 1},
                                                                     {"b", 1},
                                                                     {"c", 1},
                                                                     {"i", 1},
                                                                     {"small", 4},
                                                                     {"large", 40},
                                                                     {"tile", 8},
                                                                     {"pair.first", 1},
                                                                     {"pair.second", 1},
                                                                     {"kept.first", 1},
                                                                     {"kept.second", 1}}) {
    machine.arrays[name].resize(size);
  }
  machine.arrays["in"] = written({0, 1, 2, 3, 5, 8, 31, 33});
  machine.arrays["out"].assign(8, Value::of(0));
  machine.arrays["pairs"] = written({0, 0});
  machine.arrays["table"] = written({3, 1, 4, 1});
  machine.arrays["shape.dims"] = written({2, 7, 0, 4, 6, 1});
  return machine;
}

struct Expression {
  std::string text;
  std::function<Value(Machine&)> value;
};

struct Statement {
  std::string text;
  std::function<void(Machine&)> run;
};

constexpr Value zero{Value::written, 0};

// Does one or the other, or both if junk has decided.
void branch(Machine& machine, Value condition, const std::function<void(Machine&)>& if_true,
            const std::function<void(Machine&)>& if_false) {
  if (condition.state == Value::written)
    return (condition.number != 0 ? if_true : if_false)(machine);
  Machine other = machine;
  const std::size_t faults = machine.faults.size();
  if_true(machine);
  if_false(other);
  machine.merge(other);
  machine.is_in_doubt |= machine.faults.size() != faults;
}

class Writer {
 public:
  explicit Writer(std::uint32_t seed) : random_(seed) {}

  // `line` is that of the statement's first line.
  Statement statement(std::uint64_t line, int depth) {
    Statement made = depth > 0 && chance(35) ? compound(line, depth) : simple();
    return {made.text, [line, run = made.run](Machine& machine) {
              machine.line = line;
              run(machine);
            }};
  }

  unsigned below(std::size_t limit) { return random_() % limit; }

 private:
  bool chance(unsigned percent) { return below(100) < percent; }
  std::string one_of(const std::vector<std::string>& words) { return words[below(words.size())]; }

  Expression constant(std::uint32_t number) {
    return {fmt::format("{}u", number), [number](Machine&) { return Value::of(number); }};
  }

  std::string scalar_name() {
    return one_of({"a", "b", "c", "pair.first", "pair.second", "kept.first", "kept.second"});
  }

  Expression scalar() {
    const std::string name = is_in_loop_ && chance(50) ? "i" : scalar_name();
    return {name, [name](Machine& machine) { return machine.load(name, zero); }};
  }

  Expression index(int depth) {
    if (chance(35)) return constant(below(9));
    return chance(50) ? scalar() : expression(depth);
  }

  Expression element(int depth) {
    const std::string array =
        one_of({"in", "in", "small", "large", "tile", "table", "shape.dims", "out"});
    const Expression at = index(depth);
    std::string text = fmt::format("{}[{}]", array, at.text);
    if (chance(30)) text = fmt::format("{}({}, {})", one_of({"get", "far_get"}), array, at.text);
    if (array == "shape.dims" && chance(30)) text = fmt::format("far_dim(shape, {})", at.text);
    return {text, [=](Machine& machine) { return machine.load(array, at.value(machine)); }};
  }

  Expression comparison(int depth) {
    const Expression a = expression(depth);
    const Expression b = expression(depth);
    return {fmt::format("{} < {}", a.text, b.text), [=](Machine& machine) {
              const Value left = a.value(machine);
              return machine.is_less(left, b.value(machine));
            }};
  }

  Expression choice(int depth) {
    const Expression condition = comparison(depth);
    const Expression a = expression(depth);
    const Expression b = expression(depth);
    return {fmt::format("({} ? {} : {})", condition.text, a.text, b.text), [=](Machine& machine) {
              const Value decided = condition.value(machine);
              Value result;
              branch(
                  machine, decided, [&](Machine& way) { result = a.value(way); },
                  [&](Machine& way) { result = b.value(way); });
              return decided.state == Value::written ? result : doubtful;
            }};
  }

  Expression call(int depth) {
    const Expression argument = expression(depth);
    if (chance(60)) return {fmt::format("far_same({})", argument.text), argument.value};
    return {fmt::format("if_small({})", argument.text), [=](Machine& machine) {
              const Value value = argument.value(machine);
              machine.is_in_doubt |= value.state != Value::written;
              return value.number < 9 ? value : machine.fail("undefined");
            }};
  }

  Expression arithmetic(int depth) {
    const std::string operation = one_of({"+", "+", "-", "^", "*", "&", "|", "/", "%", "<<", ">>"});
    const Expression a = expression(depth);
    const Expression b = expression(depth);
    return {fmt::format("({} {} {})", a.text, operation, b.text), [=](Machine& machine) {
              const Value left = a.value(machine);
              return machine.arithmetic(operation, left, b.value(machine));
            }};
  }

  Expression expression(int depth) {
    if (depth == 0) return chance(40) ? constant(below(10)) : scalar();
    const unsigned which = below(20);
    if (which < 7) return element(depth - 1);
    if (which < 13) return arithmetic(depth - 1);
    if (which < 15) return choice(depth - 1);
    return which < 17 ? call(depth - 1) : expression(0);
  }

  Statement assignment() {
    const Expression value = expression(2);
    const bool is_scalar = chance(35);
    const std::string array =
        is_scalar ? scalar_name()
                  : one_of({"small", "large", "tile", "out", "out", "shape.dims", "table"});
    const Expression at = is_scalar ? constant(0) : index(1);
    std::string text = is_scalar ? fmt::format("{} = {};\n", array, value.text)
                                 : fmt::format("{}[{}] = {};\n", array, at.text, value.text);
    if (!is_scalar && chance(30)) {
      text =
          fmt::format("{}({}, {}, {});\n", one_of({"put", "far_put"}), array, at.text, value.text);
    }
    return {text, [=](Machine& machine) {
              Value stored = value.value(machine);
              if (array == "table") stored = machine.fail("wrong-space");
              machine.store(array, at.value(machine), stored);
            }};
  }

  // The tag is never set by itself, and the padding after it never at all.
  Statement struct_copy() {
    const std::string from = one_of({"pair", "kept"});
    const std::string to = chance(50) ? "*pairs" : (from == "pair" ? "kept" : "pair");
    return {fmt::format("{0}.tag = 1, {1} = {0};\n", from, to), [=](Machine& machine) {
              const Value first = machine.load(from + ".first", zero);
              const Value second = machine.load(from + ".second", zero);
              if (to == "*pairs") {
                machine.arrays["pairs"] = {first, second};
              } else {
                machine.arrays[to + ".first"] = {first};
                machine.arrays[to + ".second"] = {second};
              }
            }};
  }

  Statement builtin() {
    const unsigned count = 1 + below(8);
    if (chance(50)) {
      const Expression value = expression(1);
      return {fmt::format("__bang_write_value(tile, {}, {});\n", count, value.text),
              [=](Machine& machine) {
                const Value filling = value.value(machine);
                std::fill_n(machine.arrays["tile"].begin(), count, filling);
              }};
    }
    const bool loads = chance(50);
    const std::string to = loads ? "tile" : "out";
    const std::string from = loads ? "in" : "tile";
    return {fmt::format("__memcpy({}, {}, {}, {});\n", to, from, 4 * count,
                        loads ? "GDRAM2NRAM" : "NRAM2GDRAM"),
            [=](Machine& machine) {
              std::copy_n(machine.arrays[from].begin(), count, machine.arrays[to].begin());
            }};
  }

  Statement simple() {
    if (chance(8)) return struct_copy();
    return chance(10) ? builtin() : assignment();
  }

  Statement compound(std::uint64_t line, int depth) {
    if (!is_in_loop_ && chance(50)) return loop(line, depth);
    const Expression condition = comparison(1);
    const Statement if_true = statement(line + 1, depth - 1);
    const Statement if_false =
        statement(line + 2 + std::ranges::count(if_true.text, '\n'), depth - 1);
    return {fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", condition.text, if_true.text,
                        if_false.text),
            [=](Machine& machine) {
              branch(machine, condition.value(machine), if_true.run, if_false.run);
            }};
  }

  Statement loop(std::uint64_t line, int depth) {
    const Expression count = chance(50) ? constant(below(10)) : element(0);
    is_in_loop_ = true;
    const Statement body = statement(line + 1, depth - 1);
    is_in_loop_ = false;
    return {
        fmt::format("for (unsigned i = 0, n = {}; i < n; ++i) {{\n{}}}\n", count.text, body.text),
        [=](Machine& machine) {
          const Value rounds = count.value(machine);
          machine.is_in_doubt |= rounds.state != Value::written || rounds.number > 50;
          for (std::uint32_t i = 0; i < rounds.number && !machine.is_in_doubt; ++i) {
            machine.store("i", zero, Value::of(i));
            body.run(machine);
          }
        }};
  }

  std::mt19937 random_;
  bool is_in_loop_ = false;
};

Machine after_the_end(Machine machine) {
  machine.copy_to_host("out");
  machine.copy_to_host("pairs");
  return machine;
}

// Appends its text to the source. An empty `kind` asks for a correct one.
Kernel write_kernel(Writer& writer, const std::string& kind, std::string& source) {
  constexpr unsigned statements = 16;
  const unsigned faulty_one =
      kind.empty() ? statements : statements / 4 + writer.below(statements / 2);
  Machine machine = machine_at_start();
  std::set<Fault> faults;
  for (unsigned kept = 0; kept < statements;) {
    const Statement statement = writer.statement(std::ranges::count(source, '\n') + 1, 2);
    Machine next = machine;
    statement.run(next);
    const Machine ended = after_the_end(next);
    const bool is_as_wanted = kept == faulty_one
                                  ? ended.faults.size() == 1 && ended.faults.begin()->kind == kind
                                  : ended.faults == faults;
    if (ended.is_in_doubt || !is_as_wanted) continue;
    source += statement.text;
    machine = next;
    faults = ended.faults;
    ++kept;
  }
  if (!faults.empty()) return {*faults.begin(), ""};
  Kernel kernel;
  for (const char* array : {"out", "pairs"}) {
    for (const Value& value : machine.arrays[array])
      kernel.output += fmt::format("{} ", value.number);
  }
  return kernel;
}

}  // namespace

Program make_program(std::uint32_t seed, int kernels) {
  const std::vector<std::string> kinds{"",
                                       "uninitialized",
                                       "",
                                       "out-of-bounds",
                                       "",
                                       "undefined",
                                       "uninitialized",
                                       "out-of-bounds",
                                       "wrong-space"};
  Writer writer(seed);
  Program program{std::string(preamble), {}};
  std::string names;
  for (int number = 0; number < kernels; ++number) {
    program.source += fmt::format(kernel_start, number);
    program.kernels.push_back(write_kernel(writer, kinds[number % kinds.size()], program.source));
    program.source += "}\n";
    names += fmt::format("kernel{}, ", number);
  }
  program.source += fmt::format(main_function, names);
  return program;
}

}  // namespace presil::test::generated
