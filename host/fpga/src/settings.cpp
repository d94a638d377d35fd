#include "settings.h"

#include "board.h"

namespace paddle_mobile::fpga {

uint64_t pack(std::initializer_list<Field> fields) {
  uint64_t word = 0;
  for (const Field& field : fields) {
    const uint64_t largest = UINT64_MAX >> (63 - (field.high_bit - field.low_bit));
    if (field.value > largest) {
      fail("the layer does not fit the board's registers: ", field.name, " would be ",
           static_cast<int64_t>(field.value), ", and the field holds 0 to ", largest);
    }
    word |= field.value << field.low_bit;
  }
  return word;
}

void write(const Engines& engines, const Settings& settings) {
  for (const Setting& setting : settings) engines.write(setting.offset, setting.value);
}

}  // namespace paddle_mobile::fpga
