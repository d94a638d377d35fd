#include "host/printf/reader.h"

#include <array>
#include <cstring>

#include "host/printf/format.h"
#include "host/printf/service_buffer.h"

namespace presil::device_printf {
namespace {

template <typename T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

std::array<int, 2> stars_of(const Conversion& conversion, const std::byte* data) {
  std::array<int, 2> stars{};
  std::memcpy(stars.data(), data + conversion.stars_offset, conversion.stars * sizeof(int));
  return stars;
}

// Prints `piece`, whose only conversion is this one.
void print_piece(std::FILE* out, const std::string& piece, const Conversion& conversion,
                 const std::byte* data) {
  const std::array<int, 2> stars = stars_of(conversion, data);
  const auto put = [&](auto value) {
    if (conversion.stars == 0) std::fprintf(out, piece.c_str(), value);
    if (conversion.stars == 1) std::fprintf(out, piece.c_str(), stars[0], value);
    if (conversion.stars == 2) std::fprintf(out, piece.c_str(), stars[0], stars[1], value);
  };
  const std::byte* const at = data + conversion.offset;
  switch (conversion.argument) {
    case Argument::int32:
      return put(load<int>(at));
    case Argument::int64:
      return put(load<std::int64_t>(at));
    case Argument::real:
      return put(load<double>(at));
    case Argument::long_real:
      return put(load<long double>(at));
    case Argument::pointer:
      return put(load<const char*>(at));
    case Argument::string:
      // With a precision of 0 it was not checked, and a sanitizer's printf would still read it.
      return put(string_limit(conversion, stars.data()) == 0 ? "" : load<const char*>(at));
  }
}

}  // namespace

void Reader::read(std::span<const std::byte> records) {
  while (next_ < records.size()) {
    const std::span<const std::byte> rest = records.subspan(next_);
    const RecordHeader header =
        rest.size() < sizeof(RecordHeader) ? RecordHeader{} : load<RecordHeader>(rest.data());
    if (header.size < sizeof header || header.size > rest.size()) {
      complain_(next_, "its size is " + std::to_string(header.size) + " with " +
                           std::to_string(rest.size()) + " bytes left, which are skipped");
      next_ = records.size();
      return;
    }
    const std::string problem =
        header.service == printf_service
            ? print(rest.subspan(sizeof header, header.size - sizeof header))
            : "it is for service " + std::to_string(header.service) +
                  ", and only printf (0) exists";
    if (!problem.empty()) complain_(next_, problem);
    next_ += header.size;
  }
}

std::string Reader::print(std::span<const std::byte> body) {
  const auto* const text = reinterpret_cast<const char*>(body.data());
  const std::string_view format(text, strnlen(text, body.size()));
  if (format.size() == body.size()) return "its format has no terminating zero";
  const Format parsed(format);
  if (!parsed.refusal.empty()) return parsed.refusal;
  const std::span<const std::byte> data = body.subspan(format.size() + 1);
  if (data.size() < parsed.data_bytes) {
    return "its format needs " + std::to_string(parsed.data_bytes) +
           " bytes of arguments, padding included, and it has " + std::to_string(data.size());
  }
  for (const Conversion& conversion : parsed.conversions) {
    if (conversion.argument != Argument::string) continue;
    const char* const string = load<const char*>(data.data() + conversion.offset);
    const std::size_t limit = string_limit(conversion, stars_of(conversion, data.data()).data());
    const std::size_t readable = string == nullptr ? SIZE_MAX : extent_(string);
    if (readable < limit && (readable == 0 || strnlen(string, readable) == readable)) {
      return "the argument of '" + std::string(conversion.text) +
             "' is not a string in device memory";
    }
  }

  const char* done = format.data();
  for (const Conversion& conversion : parsed.conversions) {
    const char* const end = conversion.text.data() + conversion.text.size();
    print_piece(out_, std::string(done, end), conversion, data.data());
    done = end;
  }
  std::fprintf(out_, done, 0);  // only %% is left
  return {};
}

}  // namespace presil::device_printf
