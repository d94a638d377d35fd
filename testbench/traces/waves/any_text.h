// What must hold for any bytes at all: the reader refuses them cleanly, or they equal themselves.
#pragma once

#include "traces/waves/compare.h"
#include "util/os/error.h"

namespace presil::waves::test {

enum class Outcome { refused, equal, wrong };

inline Outcome compare_with_itself(std::string_view text) {
  try {
    Reader whole(std::make_unique<TextSource>(text));
    Reader in_pieces(std::make_unique<TextSource>(text, 1 + text.size() % 7));
    const auto [pairing, differences, ends] = compare(whole, in_pieces, {});
    const bool equal = differences.empty() && ends[0] == ends[1] && pairing.misfits.empty() &&
                       pairing.alone[0].empty() && pairing.alone[1].empty();
    return equal ? Outcome::equal : Outcome::wrong;
  } catch (const Error&) {
    return Outcome::refused;
  }
}

}  // namespace presil::waves::test
