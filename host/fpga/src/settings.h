// An operation's register values. They are all worked out before the first is written, so that a
// value that does not fit leaves the device as it was.
#pragma once

#include <initializer_list>
#include <vector>

#include "device.h"

namespace paddle_mobile::fpga {

struct Setting {
  uint32_t offset;
  uint64_t value;
};
using Settings = std::vector<Setting>;  // in the order of writing

struct Field {
  int high_bit;
  int low_bit;
  uint64_t value;
  const char* name;
};

// Throws, with the field's name, if a value does not fit.
uint64_t pack(std::initializer_list<Field> fields);

void write(const Engines& engines, const Settings& settings);

}  // namespace paddle_mobile::fpga
