// Events as bytes: the form of util/codec, in a buffer of a fixed size.
#pragma once

#include <cstddef>
#include <string_view>

#include "traces/events/events.h"

namespace presil::event {

// No event takes more. A board's file is the longest text.
inline constexpr std::size_t max_event_bytes = 256 << 10;

// `out` has room for max_event_bytes. Returns the end. Throws Error if the texts are too long.
char* encode(const Event& event, char* out);

// Takes one event off the front. Its texts point into `bytes`. Throws Error if there is none.
Event decode(std::string_view& bytes);

}  // namespace presil::event
