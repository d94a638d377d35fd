#include "util/os/json_text.h"

#include <boost/json/serialize.hpp>
#include <boost/locale/encoding_utf.hpp>

namespace presil {

std::string valid_utf8(std::string_view bytes) {
  return boost::locale::conv::utf_to_utf<char>(bytes.begin(), bytes.end());
}

std::string json_text(std::string_view bytes) {
  return boost::json::serialize(boost::json::string_view(valid_utf8(bytes)));
}

}  // namespace presil
