#include "traces/events/codec.h"

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>
#include <type_traits>

#include "util/os/error.h"

namespace presil::event {
namespace {

constexpr std::size_t room_for_numbers = 1024;

struct Encoder {
  char* out;
  std::size_t text_room = max_event_bytes - room_for_numbers;

  template <typename T>
  void put(const T& field) {
    if constexpr (std::is_same_v<T, Text>) {
      if (field.size() > text_room) {
        throw Error("cannot record a text of {} bytes, such as a board file that long",
                    field.size());
      }
      text_room -= field.size();
      put(field.size());
      out += field.copy(out, field.size());
    } else if constexpr (std::is_class_v<T>) {
      boost::pfr::for_each_field(field, [&](const auto& part) { this->put(part); });
    } else {
      auto value = static_cast<Number>(field);
      for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
      *out++ = static_cast<char>(value);
    }
  }
};

struct Decoder {
  std::string_view rest;

  [[noreturn]] static void refuse() { throw Error("an event is malformed"); }

  Number number() {
    Number value = 0;
    for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest.front());
      rest.remove_prefix(1);
      value |= Number{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    refuse();
  }

  Number below(Number limit) {
    const Number value = number();
    if (value >= limit) refuse();
    return value;
  }

  template <typename T>
  void get(T& field) {
    if constexpr (std::is_same_v<T, Text>) {
      const Number size = number();
      if (size > rest.size()) refuse();
      field = rest.substr(0, size);
      rest.remove_prefix(size);
    } else if constexpr (std::is_class_v<T>) {
      boost::pfr::for_each_field(field, [&](auto& part) { this->get(part); });
    } else if constexpr (std::is_enum_v<T>) {
      field = static_cast<T>(below(static_cast<Number>(T::count)));
    } else if constexpr (std::is_same_v<T, bool>) {
      field = below(2) != 0;
    } else {
      field = number();
    }
  }
};

}  // namespace

char* encode(const Event& event, char* out) {
  Encoder encoder{out};
  encoder.put(event.index());
  std::visit([&](const auto& fields) { encoder.put(fields); }, event);
  return encoder.out;
}

Event decode(std::string_view& bytes) {
  constexpr std::size_t kinds = std::variant_size_v<Event>;
  Decoder decoder{bytes};
  Event event;
  boost::mp11::mp_with_index<kinds>(decoder.below(kinds),
                                    [&](auto tag) { decoder.get(event.emplace<tag>()); });
  bytes = decoder.rest;
  return event;
}

}  // namespace presil::event
