// A stand-in for the device that computes nothing, and prints each call in the words of the
// original driver's recordings. The linker sends the runtime's calls here.
#pragma once

#include <string>

namespace fake {

// Nothing is printed until this is set.
inline bool recording = false;

void print(const std::string& line);

// Names the start of a buffer, or two floats outside device memory for KD's scale pointers.
void name(const void* address, const std::string& name);

// "b2+0x40", or a name.
std::string where(const void* address);

}  // namespace fake
