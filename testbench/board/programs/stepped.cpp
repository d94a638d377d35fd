// For the debugger tests, which name its lines by their comments.
#include "driver.h"

int main() {
  const Driver driver;
  volatile uint64_t* length = &driver[0x418];
  *length = 16;                       // first
  *length = *length + *length;        // second
  const uint64_t doubled = *length;   // third
  std::printf("got %lu\n", doubled);  // fourth
}
