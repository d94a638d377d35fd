#include "sim/board/control/exact_jobs.h"

#include <array>
#include <bit>
#include <cstring>

namespace presil::fpga::control {
namespace {

// 1, 2, 0.5, -1 and -2; the slopes are the first three.
constexpr auto fp16_factors =
    std::to_array<std::uint16_t>({0x3C00, 0x4000, 0x3800, 0xBC00, 0xC000});
constexpr auto int8_factors = std::to_array<std::uint16_t>({1, 2, 3, 0xFF, 0xFE});

bool is_exact(const Function& function, Engine engine) {
  const bool adds = info(function.mode).inputs == 2;
  return adds == (engine == Engine::ew_add) && function.activation <= Activation::leaky_relu;
}

// Of a whole number other than 0 that fits int8.
std::uint32_t bits_of(Type type, int value) {
  if (type == Type::int8) return static_cast<std::uint8_t>(value);
  const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == Type::fp32) return single;
  constexpr std::uint32_t difference_of_biases = 127 - 15;
  const std::uint32_t sign = single >> 31;
  const std::uint32_t exponent = (single >> 23 & 0xFF) - difference_of_biases;
  const std::uint32_t fraction = single >> 13 & 0x3FF;
  return sign << 15 | exponent << 10 | fraction;
}

}  // namespace

stimulus::Job exact_job(stimulus::Random& random, Interface interface, Engine engine,
                        std::size_t least, std::size_t most) {
  stimulus::Job job;
  do {
    job = stimulus::random_job(random, interface, least, most);
  } while (!is_exact(job.function, engine));
  Function& function = job.function;
  const auto& factors = function.mode == Mode::add_int8 ? int8_factors : fp16_factors;
  function.slope = fp16_factors.at(random() % 3);
  function.const0 = factors.at(random() % factors.size());
  function.const1 = factors.at(random() % factors.size());
  function.quantizer = bits_of(Type::fp32, 1);
  return job;
}

void fill_exact(stimulus::Random& random, Type type, std::span<std::byte> bytes) {
  const std::uint64_t largest = 1 + random() % 100;
  const unsigned size = size_of(type);
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    const std::uint64_t draw = random();
    const auto magnitude = static_cast<int>(1 + (draw >> 1) % largest);
    const std::uint32_t bits = bits_of(type, draw % 2 == 0 ? magnitude : -magnitude);
    std::memcpy(&bytes[at], &bits, size);
  }
}

}  // namespace presil::fpga::control
