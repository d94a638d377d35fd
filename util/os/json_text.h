#pragma once

#include <string>
#include <string_view>

namespace presil {

// A JSON string, quotes included. Bytes that are not UTF-8, as in some file names, are dropped.
std::string json_text(std::string_view bytes);

// The same bytes, without those that are not UTF-8.
std::string valid_utf8(std::string_view bytes);

}  // namespace presil
