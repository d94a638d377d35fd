// The expected bytes are worked out by hand from the table in util/codec/codec.h.
#include "util/codec/codec.h"

#include <gmock/gmock.h>

namespace presil::test {
namespace {

using namespace std::string_literals;

enum class Colour { red, green, count };

struct Sample {
  std::uint64_t number;
  Colour colour;
  std::vector<std::string> words;
  std::optional<double> absent;
  std::optional<double> present;
  std::variant<bool, std::string> choice;

  bool operator==(const Sample&) const = default;
};

const Sample sample{300, Colour::green, {"a\0b"s, ""}, std::nullopt, 2.0, "z"};
const std::string sample_bytes = "\xAC\x02"s + "\x01" + "\x02\x03" + "a\0b\0"s + '\0' +
                                 "\x01\x80\x80\x80\x80\x80\x80\x80\x80\x40" + "\x01\x01z";

TEST(Codec, WritesAndReadsTheDocumentedForm) {
  EXPECT_EQ(codec::to_bytes(sample), sample_bytes);
  EXPECT_EQ(codec::from_bytes<Sample>(sample_bytes), sample);
}

TEST(Codec, RefusesEveryCutAndAValueOutOfRange) {
  for (std::size_t size = 0; size < sample_bytes.size(); ++size) {
    EXPECT_THROW(codec::from_bytes<Sample>(sample_bytes.substr(0, size)), Error) << size;
  }
  EXPECT_THROW(codec::from_bytes<Colour>("\x02"), Error);
  EXPECT_THROW(codec::from_bytes<bool>("\x02"), Error);
  EXPECT_THROW(codec::from_bytes<std::vector<int>>("\xFF\xFF\xFF\xFF\x7F"), Error);
}

}  // namespace
}  // namespace presil::test
