// A stand-in for the device that computes nothing, and prints each call in the words of the
// original driver's recordings. The linker sends the runtime's calls here.
#pragma once

#include <string>

namespace fake {

// Nothing is printed until this is set.
inline bool recording = false;

void print(const std::string& line);

// Names two floats outside device memory, for KD's scale pointers.
void name(const float* scale, const std::string& name);

// "b2+0x40", or the name of a scale.
std::string where(const void* address);

}  // namespace fake
