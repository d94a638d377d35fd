// The text of the shared log's records. Both ends are the same build, so it carries no version.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/session/located.h"
#include "sim/session/settings.h"

namespace presil::wire {

std::string encode(const std::vector<std::string_view>& fields);
std::vector<std::string> decode_fields(std::string_view text);

std::string encode(const Settings& settings);
Settings decode_settings(std::string_view text);

// An address of this process as a module and an offset, unless it is presil's own.
std::optional<Frame> locate(std::uintptr_t address);

// Turns this process's addresses into modules and offsets, without presil's own frames.
std::string encode(const Finding& finding);
LocatedFinding decode_finding(std::string_view text);

// A line is in a stream of them. Its stack is encoded apart, since that is slow and stacks repeat.
std::string encode(const Stack& stack);
std::string encode(Channel channel, std::string_view text, std::string_view encoded_stack);
struct EncodedLine {
  Channel channel;
  std::string_view text, stack;
};
EncodedLine take_line(std::string_view& stream);
std::vector<Frame> decode_stack(std::string_view text);

}  // namespace presil::wire
