// Reads a parameter back, and reads the status and the scale all through one operation.
#include "bare_driver.h"

enum { STATUS = 0x050 / 8, SCALE = 0x080 / 8, ADD_X = 0xF08 / 8, ADD_Y };

int main(void) {
  open_board();
  registers[ADD_X] = 1;
  registers[ADD_Y] = 2;
  (void)registers[ADD_Y];
  start(input(64), allocate(64), 64);
  do {
    (void)registers[STATUS];
    (void)registers[SCALE];
  } while (registers[INTERRUPT] != BYPASS_DONE);
  (void)registers[SCALE];
}
