// Spells out a VCD file.
#pragma once

#include <string>

#include "traces/waves/header.h"

namespace presil::waves {

struct VcdText {
  std::string text;

  void code(Signal signal) {
    for (++signal; signal != 0; signal = (signal - 1) / 94) {
      text += static_cast<char>('!' + (signal - 1) % 94);
    }
  }

  // `reference` is the name with its range.
  void variable(Shape shape, Signal signal, std::string_view reference) {
    text += shape.type == Type::bits    ? "$var wire " + std::to_string(shape.bits) + " "
            : shape.type == Type::real  ? "$var real 64 "
            : shape.type == Type::event ? "$var event 1 "
                                        : "$var string 1 ";
    code(signal);
    ((text += ' ') += reference) += " $end\n";
  }

  void time(std::uint64_t time) { ((text += '#') += std::to_string(time)) += '\n'; }

  void change(Type type, Signal signal, std::string_view value) {
    if (type == Type::text) {
      text += 's';
      for (const unsigned char c : value) escape(c);
      text += ' ';
    } else if (type != Type::real && value.size() == 1) {
      text += value[0];
    } else {
      ((text += type == Type::real ? 'r' : 'b') += value) += ' ';
    }
    code(signal);
    text += '\n';
  }

 private:
  void escape(unsigned char c) {
    if (c > ' ' && c <= '~' && c != '\\') {
      text += static_cast<char>(c);
      return;
    }
    text += '\\';
    for (const int shift : {6, 3, 0}) text += static_cast<char>('0' + (c >> shift & 7));
  }
};

}  // namespace presil::waves
