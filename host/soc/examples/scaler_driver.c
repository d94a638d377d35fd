// A Linux driver for scaler.sv, through UIO and u-dma-buf. It knows nothing of presil.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define ATTRIBUTES "/sys/class/u-dma-buf/udmabuf0/"

enum { control, status, source, destination, count, factor };  // the 32-bit registers
enum { words = 100000 };

static void require(int holds, const char* what) {
  if (holds) return;
  perror(what);
  exit(1);
}

static void* map(int file, size_t bytes) {
  void* start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(start != MAP_FAILED, "mmap");
  return start;
}

static uint32_t physical_address(void) {
  char text[32] = "";
  const int file = open(ATTRIBUTES "phys_addr", O_RDONLY);
  require(read(file, text, sizeof text - 1) > 0, "phys_addr");
  close(file);
  return (uint32_t)strtoul(text, NULL, 0);
}

static void sync_buffer(const char* attribute) {
  const int file = open(attribute, O_WRONLY);
  require(write(file, "1", 1) == 1, attribute);
  close(file);
}

int main(void) {
  const int uio = open("/dev/uio0", O_RDWR);
  const int buffer = open("/dev/udmabuf0", O_RDWR);
  require(uio >= 0 && buffer >= 0, "open");
  volatile uint32_t* registers = map(uio, 0x1000);
  uint32_t* input = map(buffer, sizeof(uint32_t[2][words]));
  const uint32_t* output = input + words;

  for (uint32_t i = 0; i < words; ++i) input[i] = i;
  sync_buffer(ATTRIBUTES "sync_for_device");

  registers[source] = physical_address();
  registers[destination] = physical_address() + sizeof(uint32_t[words]);
  registers[count] = words;
  registers[factor] = 3;
  registers[control] = 1;
  uint32_t interrupts = 0;
  require(read(uio, &interrupts, sizeof interrupts) == sizeof interrupts, "read");
  registers[status] = 1;

  sync_buffer(ATTRIBUTES "sync_for_cpu");
  int wrong = 0;
  for (uint32_t i = 0; i < words; ++i) wrong += output[i] != 3 * i;
  printf("%d words scaled, %d wrong\n", words, wrong);
  return wrong != 0;
}
