// Rotations, padding, look-ups, gathers and scatters, against plain loops.
#include <algorithm>

#include "testbench/mlu/rig.h"

namespace presil::test {
namespace {

using mlu::Builtin;
using mlu::Shape;
using Picture = std::vector<std::vector<std::uint32_t>>;

class Arranging : public Rig {};

// The bottom row becomes the left column.
Picture turned(const Picture& picture) {
  Picture result(picture.front().size());
  for (auto row = picture.rbegin(); row != picture.rend(); ++row) {
    for (std::size_t x = 0; x < row->size(); ++x) result[x].push_back((*row)[x]);
  }
  return result;
}

TEST_P(Arranging, RotationsTurnClockwiseAndPaddingIsZeros) {
  for_each(Shape::arrange, [&](const Builtin& builtin) {
    for (const auto& [height, width] : {std::pair{1, 1}, {3, 50}, {32, 64}, {67, 35}}) {
      const bool pads = builtin.name == "__bang_pad";
      const int channels = pads ? 3 : 1;
      const Array src = array(type_of(builtin), height * width * channels);
      const Array dst = height == 3 && !pads
                            ? src
                            : array(type_of(builtin), (height + 5) * (width + 5) * channels);
      Picture picture(height);
      for (int i = 0; i < height * width * channels; ++i)
        picture[i / width / channels].push_back(bits(src + i));
      std::vector<std::int64_t> arguments{dst.address, src.address, height, width};
      if (pads) {
        const bool even = builtin.fields.size() == 7;
        for (auto& row : picture) {
          row.insert(row.begin(), 2 * channels, 0);
          row.insert(row.end(), even ? 2 * channels : 0, 0);
        }
        const std::vector<std::uint32_t> zeros(picture[0].size());
        picture.insert(picture.begin(), zeros);
        picture.insert(picture.end(), even ? 1 : 3, zeros);
        arguments = {dst.address, src.address, channels, height, width, 1, even ? 2 : 3, 2, 0};
        arguments.resize(builtin.fields.size());
      } else if (builtin.name == "__bang_mirror") {
        for (auto& row : picture) std::ranges::reverse(row);
      } else {
        for (int left = std::stoi(builtin.name.substr(13)); left != 0; left -= 90)
          picture = turned(picture);
      }
      int next = 0;
      for (const auto& row : picture) {
        for (const std::uint32_t element : row) expect_bits(dst + next++, element);
      }
      call(builtin, arguments);
    }
  });
}

TEST_P(Arranging, LookUpsGiveZeroPastTheTable) {
  for_each(Shape::lookup, [&](const Builtin& builtin) {
    for (const int n : {1, 33, 500}) {
      const Array table = array(type_of(builtin), 70);
      const Array indices = array(table.format.bytes == 4 ? "uint32_t" : "uint16_t", n);
      const Array dst = n == 33 ? indices : array(type_of(builtin), n);
      for (int i = 0; i < n; ++i) {
        if (i % 9 != 8) put(indices + i, random() % 70);
        expect_bits(dst + i, bits(indices + i) < 64 ? bits(table + bits(indices + i)) : 0);
      }
      call(builtin, {dst.address, indices.address, table.address, n, 64});
    }
  });
}

TEST_P(Arranging, GathersScattersAndRepeatsMoveEachPiece) {
  constexpr std::int64_t nram2nram = 6;
  constexpr int count = 21;
  for_each(Shape::indexed, [&](const Builtin& builtin) {
    for (const int bytes : {1, 4, 13}) {
      const Array src = array("uint8_t", 2000);
      const Array dst = array("uint8_t", 2000);
      const Array mask = array("uint8_t", count);
      const Array offsets = array("uint32_t", count);
      const auto expect_piece = [&](int to, int from) {
        for (int b = 0; b < bytes; ++b) expect_bits(dst + (to + b), bits(src + (from + b)));
      };
      if (builtin.name == "__extension") {
        for (int i = 0, to = 0; i < count; ++i) {
          put(mask + i, random() % 5);
          for (std::uint32_t k = 0; k < bits(mask + i); ++k) expect_piece(bytes * to++, bytes * i);
        }
        call(builtin, {dst.address, src.address, mask.address, bytes, nram2nram, count});
        continue;
      }
      const bool masked = builtin.fields.size() == 8;
      for (int i = 0; i < count; ++i) {
        const int far = i * 8 % count * 31;
        put(offsets + i, far);
        if (masked && bits(mask + i / 8) / (1 << i % 8) % 2 == 0) continue;
        builtin.name.starts_with("__gather") ? expect_piece(16 * i, far)
                                             : expect_piece(far, 16 * i);
      }
      std::vector<std::int64_t> arguments{
          dst.address, src.address, offsets.address, bytes, nram2nram, 16, count};
      if (masked) arguments.insert(arguments.begin() + 3, mask.address);
      call(builtin, arguments);
    }
  });
}

TEST_P(Arranging, StridedCopiesTakePiecesOfEverySize) {
  for_each(Shape::copy, [&](const Builtin& builtin) {
    if (builtin.name != "__bang_move" || builtin.fields.size() != 6) return;
    for (int bytes = 1; bytes < 600; bytes += 1 + bytes / 140 * 28) {
      const Array src = array("uint8_t", 1300);
      const Array dst = array("uint8_t", 1300);
      for (int b = 0; b < 2 * bytes; ++b) {
        expect_bits(dst + (b / bytes * 650 + b % bytes), bits(src + (b / bytes * 7 + b % bytes)));
      }
      call(builtin, {dst.address, src.address, bytes, 650, 7, 1});
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Mlu, Arranging, testing::ValuesIn(Rig::setups()), Rig::setup_name);

}  // namespace
}  // namespace presil::test
