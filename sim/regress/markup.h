#pragma once

#include <string>
#include <string_view>

#include "util/os/json_text.h"

namespace presil::regress {

// Text that stays text in XML or HTML, in an element or an attribute. What XML cannot hold at all
// becomes a question mark.
inline std::string escaped(std::string_view bytes) {
  const std::string text = valid_utf8(bytes);
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto letter = static_cast<unsigned char>(text[i]);
    if (text.compare(i, 3, "\xEF\xBF\xBE") == 0 || text.compare(i, 3, "\xEF\xBF\xBF") == 0) {
      out += '?';
      i += 2;
    } else if (std::string_view("<>&\"'").find(text[i]) != std::string_view::npos) {
      out += "&#" + std::to_string(letter) + ";";
    } else {
      out += letter < ' ' && letter != '\n' && letter != '\t' ? '?' : text[i];
    }
  }
  return out;
}

}  // namespace presil::regress
