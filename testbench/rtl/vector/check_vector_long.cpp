// 100 M lanes of each arithmetic operation of the vector unit, beside the model, in both
// generations. Then the model's cycles against those of 1,000 streams that no test uses.
//   check_vector_long [LANES [mlu200|mlu300]]
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "testbench/rtl/vector/rig.h"

namespace presil::rtl::test {
namespace {

constexpr std::int64_t batch = 1 << 15;

bool lanes_agree(const std::string& name, std::int64_t lanes) {
  Rig rig(name, {}, 3 * 4 * batch);
  Random random(2);
  std::set<std::tuple<mlu::Shape, mlu::Op, mlu::Type, mlu::Type, mlu::Rounding>> seen;
  for (const mlu::Builtin* b : rig.builtins()) {
    if (is_bitwise(*b) || !seen.emplace(b->shape, b->op, b->type, b->result, b->rounding).second) {
      continue;
    }
    for (std::int64_t done = 0, n = 0; done < lanes; ++n) {
      mlu::Arguments x{.n = batch, .m = batch};
      if (b->op == mlu::Op::convert && !(is_real(b->type) && is_real(b->result)) && n % 2 == 1) {
        x.position = n / 2 % 255 - 127;
      }
      if (b->shape == mlu::Shape::pool) {
        x.channels = 256, x.height = batch / 256, x.kh = x.stride_h = 2 << n % 3;
        x.width = x.kw = x.stride_w = 1;
      }
      const Call call = rig.plain_call(*b, x);
      rig.fill_sources(random, call);
      if (const std::string wrong = rig.check(call); !wrong.empty()) {
        fmt::print("{}: {}\n", name, wrong);
        return false;
      }
      done += std::int64_t(call.encoded.elements);
    }
  }
  fmt::print("{}: {} operations, {} lanes of each, no difference\n", name, seen.size(), lanes);
  std::fflush(stdout);
  return true;
}

bool cycles_agree() {
  Random random(3);
  double sum = 0;
  double worst = 0;
  constexpr int streams = 1000;
  for (int n = 0; n < streams; ++n) {
    Rig rig(n % 2 == 0 ? "mlu200" : "mlu300", {random()}, 256 << 10);
    std::vector<Call> calls(1 + random() % 40);
    double model = 0;
    for (Call& call : calls)
      model += double(rig.model_cycles(call = rig.random_call(random, 20'000)));
    const double error = std::abs(model / double(rig.stream(calls)) - 1);
    sum += error;
    worst = std::max(worst, error);
  }
  fmt::print("The model's cycles in {} streams: mean error {:.3f}%, worst {:.3f}%\n", streams,
             100 * sum / streams, 100 * worst);
  std::fflush(stdout);
  return sum / streams <= 0.005 && worst <= 0.03;
}

}  // namespace
}  // namespace presil::rtl::test

int main(int argc, char** argv) {
  using namespace presil::rtl::test;
  const std::int64_t lanes = argc > 1 ? std::stoll(argv[1]) : 100'000'000;
  if (argc > 2) return lanes_agree(argv[2], lanes) ? 0 : 1;
  return cycles_agree() && lanes_agree("mlu200", lanes) && lanes_agree("mlu300", lanes) ? 0 : 1;
}
