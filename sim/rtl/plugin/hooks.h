// Included ahead of Verilator's run-time library and of each design, so that a design can neither
// end the process nor print to the program's standard output.
#pragma once

#include <cstdarg>

#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_PRINTF presil_rtl_printf
#define VL_VPRINTF presil_rtl_vprintf

// Called before the variable of that name gets its initial value.
void presil_rtl_seed_for(const char* name);

// Lives while $readmemh or $readmemb runs.
struct PresilReadingMemory {
  PresilReadingMemory() { is_reading = true; }
  ~PresilReadingMemory() { is_reading = false; }

  static inline bool is_reading = false;
};

int presil_rtl_printf(const char* format, ...);
int presil_rtl_vprintf(const char* format, std::va_list arguments);
