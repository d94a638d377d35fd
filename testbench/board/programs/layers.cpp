// Drivers of the convolution, pooling and depthwise engines, with and without bugs.
#include <sys/wait.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "driver.h"

namespace {

constexpr uint32_t depth = 1024;
constexpr uint32_t outputs = 32;
constexpr uint16_t four = 0x4400;
constexpr uint16_t six = 0x4600;
constexpr uint16_t minus_one = 0xBC00;
constexpr uint64_t relu = uint64_t{1} << 32;
constexpr uint64_t one_by_one = uint64_t{1} << 32 | 1;

// Frees its buffers when the case ends.
class TidyDriver : public Driver {
 public:
  TidyDriver() = default;
  TidyDriver(const TidyDriver&) = delete;
  ~TidyDriver() {
    for (const Block& block : blocks_) free(block);
  }

  Block allocate(size_t bytes) { return blocks_.emplace_back(Driver::allocate(bytes)); }
  Block input(size_t count, uint16_t value) {
    return blocks_.emplace_back(Driver::input(count, value));
  }

 private:
  std::vector<Block> blocks_;
};

using Writes = std::initializer_list<std::pair<uint32_t, uint64_t>>;

void write_all(const Driver& driver, Writes writes) {
  for (const auto& [offset, value] : writes) driver[offset] = value;
}

struct KdConvolution {
  bool relu;
  uint64_t table, filters;
  const float* filter_scale;
  uint32_t filter_count, groups;
  std::array<uint32_t, 4> window;
  KdImage image;
  uint64_t output;
  float* scale;
};

struct KdPooling {
  uint16_t mode, reciprocal;
  std::array<uint32_t, 4> window;
  KdImage image;
  uint64_t output;
  float* scale;
  uint16_t output_width, output_height;
};

// A fully connected layer. Each output is the mean of the image times the weight, plus 2.
struct Connected {
  TidyDriver& driver;
  Block image = driver.input(depth, one);
  Block filters = driver.allocate(depth * outputs);
  Block table = driver.allocate(2 * outputs * sizeof(float));
  Block output = driver.allocate(2 * outputs);
  std::array<float, 2> unit_scale{1, 1};
  float* image_scale = unit_scale.data();

  void write_weights(int8_t weight = 1) const {
    filters.fill(weight);
    for (size_t i = 0; i < 2 * outputs; ++i) table.as<float>()[i] = i % 8 < 4 ? 2 : 1.0F / depth;
  }
  void load() const {
    write_weights();
    driver.flush(filters);
    driver.flush(table);
  }

  void start(Writes changes = {}) const {
    constexpr uint64_t ones = 0x3F80'0000'3F80'0000;
    write_all(driver, {{0x090, 0},
                       {0x080, 0},
                       {0xC08, image.address},
                       {0xC10, filters.address},
                       {0xC18, table.address},
                       {0xC20, output.address},
                       {0xC28, one_by_one},
                       {0xC30, one_by_one},
                       {0xC38, one_by_one | 1 << 26},
                       {0xC40, 0},
                       {0xC48, one_by_one},
                       {0xC50, 1},
                       {0xC58, outputs},
                       {0xC60, depth},
                       {0xC68, outputs},
                       {0xC70, depth},
                       {0xC78, depth},
                       {0xC80, depth},
                       {0xC90, depth},
                       {0xC98, outputs},
                       {0xCA8, depth},
                       {0xCB0, 0},
                       {0xCB8, 3 * depth},
                       {0xCC0, 3 * depth},
                       {0xCC8, 1},
                       {0xCD0, 65},
                       {0xCD8, 65},
                       {0xCE0, 1},
                       {0xCE8, 1},
                       {0xCF8, 0},
                       {0xD08, 7},
                       {0xD10, 30},
                       {0xD18, 0},
                       {0xD20, 8},
                       {0xD28, ones},
                       {0xD30, ones}});
    write_all(driver, changes);
    driver[0xC00] = 2;
  }

  int run() {
    if (driver.kd) {
      KdConvolution request{false,           table.address,
                            filters.address, unit_scale.data(),
                            outputs,         1,
                            {1, 1, 1, 1},    {image.address, image_scale, depth, 1, 1},
                            output.address,  driver.scale.data()};
      return ioctl(driver.driver, 0x40704715, &request);
    }
    start();
    driver.await(4);
    return 0;
  }

  [[nodiscard]] bool gave(uint16_t value) const {
    driver.invalidate(output);
    return output.holds(value);
  }
};

// One pixel of 16 channels, times 2, plus 1. It does not write ACTIVATION.
struct Depthwise {
  TidyDriver& driver;
  Block image = driver.input(16, minus_one);
  Block filter = driver.input(16, two);
  Block bias = driver.input(16, one);
  Block output = driver.allocate(32);

  [[gnu::noinline]] void run() const {
    write_all(driver, {{0x080, 0},
                       {0x808, image.address},
                       {0x810, output.address},
                       {0x818, one_by_one},
                       {0x820, one_by_one},
                       {0x828, one_by_one},
                       {0x830, 0},
                       {0x838, one_by_one},
                       {0x840, 16},
                       {0x848, 16},
                       {0x850, 16},
                       {0x858, 16},
                       {0x860, 16},
                       {0x868, 0},
                       {0x870, 16},
                       {0x878, 16},
                       {0x880, 16},
                       {0x888, 1},
                       {0x898, uint64_t{16} << 32},
                       {0xE08, bias.address << 32 | filter.address},
                       {0xE10, uint64_t{16} << 32 | 16},
                       {0xE18, 16},
                       {0xE20, uint64_t{1} << 32 | 16},
                       {0xE00, 0}});
    driver.await(8);
    driver.invalidate(output);
  }
};

[[gnu::noinline]] void copy_with_relu(Driver& driver, const Block& block) {
  driver[0x090] = relu;
  driver.bypass(block, block, block.bytes / 2);
  driver[0x090] = relu;
}

void await_both(const Driver& driver, uint64_t bits) {
  for (uint64_t seen = 0; seen != bits;) seen |= driver[0];
}

}  // namespace

CASE(fully_connected) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  REQUIRE(layer.run() == 0 && layer.gave(three));
  REQUIRE(!driver.kd || driver.scale[0] == 3.0F / 127);
}

// The board protects weights that stay the same. Each way of changing them must still work.
CASE(weights_reloaded) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  const auto run_often = [&](uint16_t expected) {
    driver.flush(layer.filters);
    for (int i = 0; i < 4; ++i) REQUIRE(layer.run() == 0 && layer.gave(expected));
  };
  run_often(three);
  layer.filters.fill(int8_t{2});
  run_often(four);
  const int zeros = open("/dev/zero", O_RDONLY);
  REQUIRE(
      std::cmp_equal(read(zeros, layer.filters.data, layer.filters.bytes), layer.filters.bytes));
  run_often(two);
  if (fork() == 0) {
    std::memset(layer.filters.data, 4, layer.filters.bytes);
    _exit(0);
  }
  wait(nullptr);
  run_often(six);
}

// Each command comes while the other engine is still working on its input.
CASE(layer_and_add_overlap) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  const Block sum = driver.allocate(2 * outputs);
  layer.start();
  driver.start_add(layer.output, layer.output, sum, outputs);
  await_both(driver, 4 | 8);
  driver.invalidate(sum);
  REQUIRE(sum.holds(six));

  const size_t count = 64 * depth;
  const Block ones = driver.input(count, one);
  const Block twos = driver.allocate(2 * count);
  layer.image = twos.at(2 * (count - depth), 2 * depth);
  driver.start_add(ones, ones, twos, count);
  layer.start();
  await_both(driver, 4 | 8);
  REQUIRE(layer.gave(four));
}

CASE(scale_runs_on_from_a_layer) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  layer.run();
  const uint64_t after_layer = driver[0x080];
  const Block small = driver.input(16, one);
  write_all(driver, {{0x408, small.address}, {0x410, small.address}, {0x418, 16}, {0x400, 0}});
  driver.await(2);
  REQUIRE(driver[0x080] == after_layer && driver[0xC60] == depth);
  driver.bypass(small, small, 16);
  REQUIRE(driver[0x080] < after_layer);
}

CASE(depthwise_with_its_own_activation) {
  TidyDriver driver;
  const Depthwise layer{driver};
  const Block other = driver.input(16, one);
  for (int i = 0; i < 2; ++i) {
    copy_with_relu(driver, other);
    driver[0x090] = relu;
    layer.run();
    layer.run();
    REQUIRE(layer.output.holds(uint16_t{0}));
  }
  driver[0x090] = 0;
  layer.run();
  REQUIRE(layer.output.holds(minus_one));
}

CASE(kd_scales_in_a_device_buffer) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  const Block scale = driver.allocate(8);
  scale.fill(2.0F);
  layer.image_scale = scale.as<float>();
  REQUIRE(layer.run() == 0 && layer.gave(six));
}

// The bytes past the buffer's end must not make the reads of its last page trap.
CASE(overrun_output_is_read_often) {
  TidyDriver driver;
  const Block out = driver.allocate(100);
  driver.bypass(driver.input(64, one), out, 64);
  driver.invalidate(out);
  for (int i = 0; i < 1000; ++i) REQUIRE(out.holds(one));
}

// ---- Bugs

CASE(depthwise_inherits_its_activation) {
  TidyDriver driver;
  const Depthwise layer{driver};
  copy_with_relu(driver, driver.input(16, one));
  GUILTY(layer.run());
  REQUIRE(layer.output.holds(uint16_t{0}));
}

CASE(derived_register_is_wrong) {
  TidyDriver driver;
  const Connected layer{driver};
  layer.load();
  GUILTY(layer.start({{0xD08, 8}}));
}

// With 16 outputs, v1's rows are half as long as v2's.
CASE(layer_for_another_board) {
  TidyDriver driver;
  const Connected layer{driver};
  layer.load();
  GUILTY(layer.start({{0xC58, 16}, {0xC68, 16}, {0xC98, 16}, {0xD10, 62}, {0xD20, 4}}));
}

CASE(image_scale_is_zero) {
  TidyDriver driver;
  const Connected layer{driver};
  layer.load();
  GUILTY(layer.start({{0xD28, 0}}));
  driver.await(4);
  REQUIRE(layer.gave(two));
}

CASE(filter_scale_is_zero) {
  TidyDriver driver;
  const Connected layer{driver};
  layer.load();
  GUILTY(layer.start({{0xD30, 0}}));
  driver.await(4);
}

CASE(kd_average_has_no_factor) {
  TidyDriver driver;
  const Block image = driver.input(16, one);
  const Block output = driver.allocate(image.bytes);
  KdPooling request{
      1, 0, {1, 1, 1, 1}, {image.address, nullptr, 16, 1, 1}, output.address, driver.scale.data(),
      1, 1};
  REQUIRE(GUILTY(ioctl(driver.driver, 0x40584716, &request)) == 0);
}

CASE(kd_convolution_is_too_tall) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  KdConvolution request{false,
                        layer.table.address,
                        layer.filters.address,
                        layer.image_scale,
                        1,
                        1,
                        {1, 1, 1, 1},
                        {layer.image.address, layer.image_scale, 1, 3072, 3072},
                        layer.output.address,
                        driver.scale.data()};
  REQUIRE(GUILTY(ioctl(driver.driver, 0x40704715, &request)) == -1 && errno == EINVAL);
}

CASE(table_never_flushed) {
  TidyDriver driver;
  Connected layer{driver};
  layer.write_weights();
  driver.flush(layer.filters);
  GUILTY(layer.run());
  REQUIRE(layer.gave(three));
}

CASE(filters_changed_after_many_runs) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  for (int i = 0; i < 4; ++i) layer.run();
  layer.filters.as<volatile int8_t>()[20'000] = 100;
  GUILTY(layer.run());
  REQUIRE(layer.gave(three));
}

CASE(filters_too_short) {
  TidyDriver driver;
  Connected layer{driver};
  layer.filters = driver.allocate(depth * outputs - 16);
  layer.load();
  GUILTY(layer.run());
}

CASE(table_never_written) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  layer.table = driver.allocate(layer.table.bytes);
  GUILTY(layer.run());
}

CASE(depthwise_in_place) {
  TidyDriver driver;
  Depthwise layer{driver};
  layer.output = layer.image;
  GUILTY(layer.run());
}

CASE(kd_scale_is_null) {
  TidyDriver driver;
  Connected layer{driver};
  layer.load();
  layer.image_scale = nullptr;
  REQUIRE(GUILTY(layer.run()) == -1 && errno == EFAULT);
}

CASE(kd_pooling_has_the_wrong_size) {
  TidyDriver driver;
  const Block image = driver.input(4 * 4 * 16, one);
  const Block output = driver.allocate(image.bytes);
  KdPooling request{0, 0, {2, 2, 2, 2}, {image.address, nullptr, 16, 4, 4}, output.address, nullptr,
                    3, 2};
  REQUIRE(GUILTY(ioctl(driver.driver, 0x40584716, &request)) == -1 && errno == EINVAL);
}
