// Makes a SystemC module into a model that a board file can name.
//
//   PRESIL_DEVICE(Scaler)
//
// Write that once in the library, outside any namespace. The module is constructed from its name
// alone. presil binds its TLM-2.0 sockets and its bool ports, as the manual's your-model.md says.
#pragma once

#include <systemc>

#define PRESIL_DEVICE(...)                                                          \
  extern "C" [[gnu::visibility("default")]] sc_core::sc_module* presil_make_device( \
      const char* name) {                                                           \
    return new __VA_ARGS__(name);                                                   \
  }
