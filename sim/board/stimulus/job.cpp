#include "sim/board/stimulus/job.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace presil::fpga::stimulus {
namespace {

Rows random_rows(Random& random, const Function& function, std::size_t elements) {
  const std::size_t multiple = function.mode == Mode::add_int8              ? 32
                               : function.activation == Activation::softmax ? 2
                                                                            : 1;
  const std::size_t count = info(function.mode).inputs == 1 || random() % 4 == 0
                                ? 1
                                : log_uniform(random, 1, std::min<std::size_t>(elements, 1000));
  const std::size_t width = round_up((elements + count - 1) / count, multiple);
  if (function.mode != Mode::add_fp16) return {width, width, count};
  const std::size_t pitches[] = {width, round_up(width, 16), round_up(width, 32),
                                 width + random() % 5 * multiple};
  return {width, pitches[random() % 4], count};
}

template <Type type>
std::uint32_t element_from(std::uint64_t bits) {
  if (type == Type::int8) return bits & 0xFF;
  const bool half = type == Type::fp16;
  const unsigned fraction_bits = half ? 10 : 23;
  const std::uint32_t top = half ? 31 : 255;
  const std::uint32_t all = (1U << fraction_bits) - 1;
  const std::uint32_t any = bits & all;
  const std::uint32_t few = any & all << (bits >> 24 & 31) % fraction_bits;
  const std::uint32_t fractions[] = {0, 1, all, few, few, (few - 1) & all, any, any};
  const auto pick = static_cast<std::uint32_t>(bits >> 32 & 0xFFFF);
  const std::uint32_t near_one = top / 2 - 7 + pick % 13;
  const std::uint32_t half_range = half ? pick % 31 : 100 + pick % 45;
  const std::uint32_t exponents[] = {pick & 1 ? 0 : top, pick % 3, pick % top, half_range,
                                     half_range,         near_one, near_one,   near_one};
  const std::uint32_t sign = bits >> 63 != 0 ? top + 1 : 0;
  return (sign | exponents[bits >> 48 & 7]) << fraction_bits | fractions[bits >> 52 & 7];
}

template <Type type>
void fill(Random& random, std::span<std::byte> bytes) {
  constexpr unsigned size = size_of(type);
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    const std::uint32_t bits = element_from<type>(random());
    std::memcpy(&bytes[at], &bits, size);
  }
}

}  // namespace

// In integers, so that every host draws the same.
std::size_t log_uniform(Random& random, std::size_t least, std::size_t most) {
  const std::size_t low = least << random() % std::bit_width(most / least);
  return low + random() % std::min(low, most - low + 1);
}

std::ostream& operator<<(std::ostream& stream, const Job& job) {
  const Function& f = job.function;
  return stream << fmt::format(
             "{}, {}, slope {:#x}, constants {:#x} {:#x} {:#x}; {} rows of {} at pitch {}; x "
             "{:#x}, "
             "y {:#x}, out {:#x}",
             info(f.mode).name, activation_names[std::size_t(f.activation)], f.slope, f.const0,
             f.const1, f.quantizer, job.rows.count, job.rows.width, job.rows.pitch, job.x, job.y,
             job.out);
}

Job flat_job(const Function& function, std::size_t elements) {
  Job job{function, {elements, elements, 1}};
  job.y = job.x + round_up(job.in_bytes(), page_bytes);
  job.out = job.y + (info(function.mode).inputs - 1) * round_up(job.in_bytes(), page_bytes);
  return job;
}

Job random_job(Random& random, Interface interface, std::size_t least, std::size_t most) {
  const std::vector<Function> all = functions_of(interface);
  Job job;
  Function& f = job.function;
  const bool wants_add = random() % 5 < 2;
  do {
    f = all[random() % all.size()];
  } while ((info(f.mode).inputs == 2) != wants_add);
  if (random() % 4 != 0) {
    const Type constants = f.mode == Mode::add_int8 ? Type::int8 : Type::fp16;
    f.slope = random_element(random, Type::fp16);
    f.const0 = random_element(random, constants);
    f.const1 = random_element(random, constants);
    const auto moderate = static_cast<std::uint32_t>(0x3A00'0000 + random() % 0x0600'0000);
    f.quantizer = random() % 4 == 0 ? random_element(random, Type::fp32) : moderate;
  }
  job.rows = random_rows(random, f, log_uniform(random, least, most));
  const auto place = [&](std::uint64_t after) {
    const std::uint64_t offsets[] = {0, random() % page_bytes / 4 * 4, random() % page_bytes};
    return round_up(after, page_bytes) + offsets[random() % 3];
  };
  job.x = place(memory_base);
  job.y = place(job.x + job.in_bytes());
  job.out = place(job.y + (info(f.mode).inputs - 1) * job.in_bytes());
  if (job.in_bytes() == job.out_bytes() && random() % 8 == 0) job.out = job.x;
  job.restarts_scale = random() % 4 != 0;
  return job;
}

std::uint32_t random_element(Random& random, Type type) {
  std::uint32_t bits = 0;
  fill_random(random, type, std::as_writable_bytes(std::span(&bits, 1)).first(size_of(type)));
  return bits;
}

void fill_random(Random& random, Type type, std::span<std::byte> bytes) {
  (type == Type::fp16   ? fill<Type::fp16>
   : type == Type::fp32 ? fill<Type::fp32>
                        : fill<Type::int8>)(random, bytes);
}

std::vector<RegisterWrite> writes_of(const Job& job, Interface interface) {
  const Function& f = job.function;
  const std::uint64_t width = job.rows.width;
  const std::uint64_t pitch = job.rows.pitch;
  const std::uint64_t height = job.rows.count;
  const std::uint64_t const0 = f.const0;
  const std::uint64_t const1 = f.const1;
  std::vector<RegisterWrite> writes;
  const auto add = [&](std::initializer_list<RegisterWrite> more) {
    writes.insert(writes.end(), more);
  };
  if (job.restarts_scale) add({{0x080, 0}});
  if (f.mode == Mode::add_int8) {
    add({{0x808, job.y << 32 | job.x},
         {0x810, pitch << 32 | job.out},
         {0x818, 0x0001'0200'0200'0000 | 2 * height},
         {0x820, 2 * height << 32 | (pitch / 32 - 1) << 16 | (height - 1)},
         {0x828, 32},
         {0x830, pitch << 32 | pitch},
         {0x838, 2 * pitch << 32},
         {0x840, const1 << 40 | const0 << 32 | f.quantizer},
         {0x848, 32ULL << 32},
         {0x858, 0},
         {0x800, f.activation == Activation::none ? 0x2U : 0x102U}});
    return writes;
  }
  add({{0x090, std::uint64_t(f.activation) << 32 | f.slope}});
  if (f.mode == Mode::add_fp16) {
    const std::uint64_t w = width % 3 == 0 ? 3 : width % 2 == 0 ? 2 : 1;
    add({{0xF08, job.x},
         {0xF10, job.y},
         {0xF20, width * height},
         {0xF30, width / w << 32 | w << 16 | height},
         {0xF38, pitch},
         {0xF18, job.out},
         {0xF28, const0 << 32 | const1},
         {0xF00, 0}});
    return writes;
  }
  add({{0x408, job.x}, {0x410, job.out}, {0x418, width}});
  if (interface == Interface::v2_int8) add({{0x420, width}});
  add({{0x400, f.mode == Mode::int8_sigmoid ? 4 : std::uint64_t(f.mode)}});
  return writes;
}

}  // namespace presil::fpga::stimulus
