// Instruction forms on the register page. The oracle is the processor: each runs on ordinary memory
// too, and must leave the same registers, flags and memory.
#include <immintrin.h>

#include <csetjmp>
#include <csignal>
#include <random>

#include "driver.h"

// The C library's own, which presil does not wrap.
extern "C" int __sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

namespace {

constexpr int words = 7;  // 0xF08 to 0xF38 read back what was written

struct State {
  uint64_t rax, rcx, rdx, flags;
  std::array<uint64_t, 8> vector;
  std::array<uint64_t, words> memory;
  bool operator==(const State&) const = default;
};

using Form = void (*)(State& state, volatile uint64_t* memory);

// rbx points at the registers, r8 at the vector, and r9 is 2.
#define FORM(code)                                                               \
  compare(code, [](State& s, volatile uint64_t* memory) {                        \
    __asm__ volatile(                                                            \
        "sub $128, %%rsp; mov %[v], %%r8; mov $2, %%r9d; movdqu (%%r8), %%xmm1;" \
        "cmp %%rax, %%rcx;" code "; pushfq; pop %[f]; add $128, %%rsp"           \
        : "+a"(s.rax), "+c"(s.rcx), "+d"(s.rdx), [f] "=&r"(s.flags)              \
        : "b"(memory), [v] "r"(s.vector.data())                                  \
        : "rsi", "rdi", "r8", "r9", "xmm0", "xmm1", "cc", "memory");             \
  })

int rounds = 8;
volatile int traps = 0;
int traps_in_last_round = 0;

void compare(const char* code, Form form) {
  static const Driver driver;
  static std::mt19937_64 random(1);
  for (int round = 0; round < rounds; ++round) {
    State expected{random(), random(), random()};
    for (uint64_t& word : expected.vector) word = random();
    for (uint64_t& word : expected.memory) word = round == 0 ? expected.rax : random();
    State actual = expected;
    for (int i = 0; i < words; ++i) driver[0xF08 + 8 * i] = actual.memory[i];
    form(expected, expected.memory.data());
    const int traps_before = traps;
    form(actual, &driver[0xF08]);
    traps_in_last_round = traps - traps_before;
    for (int i = 0; i < words; ++i) actual.memory[i] = driver[0xF08 + 8 * i];
    if (actual != expected) std::fprintf(stderr, "differs: %s\n", code);
    REQUIRE(actual == expected);
  }
}

struct sigaction presils_action;

void count_traps() {
  __sigaction(SIGSEGV, nullptr, &presils_action);
  struct sigaction counting = presils_action;
  counting.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
    traps = traps + 1;
    presils_action.sa_sigaction(signal, info, context);
  };
  __sigaction(SIGSEGV, &counting, nullptr);
}

}  // namespace

// Once an access has trapped often, presil carries out the code up to the next one, which then
// takes no trap. It leaves anything but plain integer code to the processor.
#define WITH_TRAPS(count, code)                              \
  (FORM("mov %%rax, (%%rbx);" code "; mov %%rcx, 8(%%rbx)"), \
   REQUIRE(traps_in_last_round == (count)))
#define BETWEEN(code) WITH_TRAPS(1, code)
#define STOPS_BETWEEN(code) WITH_TRAPS(2, code)
#define BRANCH(name)                                       \
  BETWEEN("add %%cl, %%al;" name " 1f; not %%rdx; 1:" name \
          " 2f; jmp 3f; .skip 200; 2: bswap %%rcx; 3:")

CASE(code_between_accesses) {
  rounds = 60;
  const Driver driver;
  count_traps();
  BETWEEN("add %%rax, %%rcx; adc $-5, %%edx; sbb %%ah, %%cl; imul $77, %%rcx, %%rax; neg %%dx");
  BETWEEN("shl %%cl, %%rax; sar $3, %%edx; ror $9, %%cx; shld $4, %%rdx, %%rcx");
  BETWEEN("cmovl %%rdx, %%rax; setg %%ch; cqto; movsbq %%cl, %%rcx; movabs $0x123456789, %%rdx");
  BETWEEN("lea 7(%%rax,%%rcx,4), %%edx; lea -9(%%rdx,%%rdx), %%rcx; lea 3(%%eax), %%rax");
  STOPS_BETWEEN("lea 5(%%rdx), %%cx");
  BETWEEN("nopw 0(%%rax,%%rax); endbr64; lea 1f(%%rip), %%rax; 1:");
  BETWEEN("add %%rax, 8(%%r8); movzwl 3(%%r8), %%ecx; orb $5, 17(%%r8); mov %%dx, 30(%%r8)");
  BETWEEN("xor 16(%%rbx), %%rcx; mov %%rdx, 24(%%rbx); addq $3, 32(%%rbx)");
  BETWEEN("push %%rax; push %%rdx; push %%rsp; pop %%rsp; pop %%rcx; pop %%rdx");
  BETWEEN(
      "call 1f; jmp 2f; 1: push %%rbp; mov %%rsp, %%rbp; sub $32, %%rsp;"
      "mov %%rdx, 8(%%rsp); mov -24(%%rbp), %%rcx; leave; ret; 2: cmp %%rax, %%rcx");
  // The signal's frame lies there.
  STOPS_BETWEEN(
      "sub $1024, %%rsp; mov $100, %%edi; 1: mov %%rdx, (%%rsp,%%rdi,8); dec %%edi; jnz 1b;"
      "mov 400(%%rsp), %%rcx; add $1024, %%rsp; cmp %%rax, %%rcx");
  STOPS_BETWEEN(
      "mov $3, %%ecx; 1: add %%rcx, %%rax; loop 1b; lock add %%rax, (%%r8); xchg %%rdx, 8(%%r8)");
  STOPS_BETWEEN("movq %%rax, %%xmm0; paddq %%xmm1, %%xmm0; movq %%xmm0, %%rcx");
  BRANCH("jo"), BRANCH("jno"), BRANCH("jb"), BRANCH("jae"), BRANCH("je"), BRANCH("jne");
  BRANCH("jbe"), BRANCH("ja"), BRANCH("js"), BRANCH("jns"), BRANCH("jp"), BRANCH("jnp");
  BRANCH("jl"), BRANCH("jge"), BRANCH("jle"), BRANCH("jg");
}

CASE(a_run_of_accesses_takes_few_traps) {
  Driver driver;
  const Block x = driver.input(16, one);
  const Block out = driver.allocate(32);
  count_traps();
  for (int i = 0; i < 1000; ++i) driver.add(x, x, out, 16);
  REQUIRE(traps >= 100 && traps < 3000);
  driver.invalidate(out);
  REQUIRE(out.holds(two));
  Driver::free(x), Driver::free(out);
}

CASE(a_fault_between_accesses_is_the_programs_own) {
  static sigjmp_buf resume;
  static void* faulted = nullptr;
  const Driver driver;
  auto* page =
      static_cast<uint64_t*>(mmap(nullptr, 4096, read_write, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    faulted = info->si_addr, siglongjmp(resume, 1);
  };
  sigaction(SIGSEGV, &action, nullptr);
  for (volatile uint64_t i = 0; sigsetjmp(resume, 1) == 0; i = i + 1) {
    if (i == 100) mprotect(page, 4096, PROT_READ);
    driver[0x408] = i;
    *static_cast<volatile uint64_t*>(page) = i;
    driver[0x410] = i;
  }
  REQUIRE(faulted == page && *page == 99 && driver[0x408] == 100 && driver[0x410] == 99);
}

CASE(integer_forms) {
  FORM("mov (%%rbx), %%rax");
  FORM("mov 12(%%rbx), %%ecx");
  FORM("mov 2(%%rbx,%%r9,8), %%dx");
  FORM("mov 7(%%rbx), %%ah");
  FORM("mov %%rax, 8(%%rbx)");
  FORM("mov %%ecx, 4(%%rbx)");
  FORM("mov %%dx, 6(%%rbx)");
  FORM("mov %%ch, 1(%%rbx)");
  FORM("movq $-5, (%%rbx,%%r9,4)");
  FORM("movb $0x81, 3(%%rbx)");
  FORM("movzbl 5(%%rbx), %%eax");
  FORM("movswq 2(%%rbx), %%rax");
  FORM("movslq 4(%%rbx), %%rdx");
  FORM("mov %%rbx, %%rax; mov (%%rax), %%rax");
  FORM("movnti %%rax, (%%rbx)");
  FORM("cmp %%rax, (%%rbx)");
  FORM("cmpq $2, (%%rbx)");
  FORM("testb $8, (%%rbx)");
  FORM("test %%rcx, 8(%%rbx)");
  FORM("add (%%rbx), %%rax");
  FORM("adc %%rax, (%%rbx)");
  FORM("orq $0x100, (%%rbx)");
  FORM("and %%ecx, (%%rbx)");
  FORM("notq (%%rbx)");
  FORM("negq (%%rbx)");
  FORM("incq (%%rbx)");
  FORM("shlq $3, (%%rbx)");
  FORM("imul (%%rbx), %%rax");
  FORM("mulq (%%rbx)");
  FORM("xor %%edx, %%edx; divq (%%rbx)");
  FORM("cmovb (%%rbx), %%rdx");
  FORM("setb (%%rbx)");
  FORM("btq $35, (%%rbx)");
  FORM("and $63, %%ecx; lock bts %%rcx, (%%rbx)");
  FORM("xchg %%rax, (%%rbx)");
  FORM("lock xadd %%rcx, (%%rbx)");
  FORM("lock cmpxchg %%rcx, (%%rbx)");
  FORM("popcnt (%%rbx), %%rax");
  FORM("pushq (%%rbx); pop %%rax");
  FORM("push %%rcx; popq 8(%%rbx)");
}

CASE(string_forms) {
  FORM("mov %%rbx, %%rdi; mov $5, %%ecx; rep stosq");
  FORM("mov %%rbx, %%rdi; mov $19, %%ecx; rep stosb");
  FORM("mov %%rbx, %%rsi; mov %%r8, %%rdi; mov $56, %%ecx; rep movsb");
  FORM("mov %%r8, %%rsi; mov %%rbx, %%rdi; mov $3, %%ecx; rep movsq");
  FORM("mov %%rbx, %%rsi; lea 8(%%rbx), %%rdi; mov $4, %%ecx; rep movsq");
  FORM("lea 24(%%r8), %%rsi; lea 24(%%rbx), %%rdi; mov $3, %%ecx; std; rep movsq; cld");
  FORM("mov %%rbx, %%rsi; lodsl; mov %%r8, %%rdi; movsl");
}

CASE(vector_forms) {
  FORM("movdqu 8(%%rbx), %%xmm0; movdqu %%xmm0, (%%r8)");
  FORM("movups %%xmm1, 16(%%rbx)");
  FORM("movq %%xmm1, (%%rbx)");
  FORM("movhps (%%rbx), %%xmm1; movdqu %%xmm1, (%%r8)");
  FORM("movss 4(%%rbx), %%xmm0; movd %%xmm0, %%eax");
  FORM("cvtsi2sdq (%%rbx), %%xmm1; movq %%xmm1, %%rax");
  FORM("pextrd $2, %%xmm1, 4(%%rbx)");
  FORM("fildq (%%rbx); fistpq 8(%%rbx)");
  if (__builtin_cpu_supports("avx2")) {
    FORM("vmovdqu (%%rbx), %%ymm0; vmovdqu %%ymm0, (%%r8); vzeroupper");
    FORM(
        "vmovdqu (%%r8), %%ymm0; vpaddq 8(%%rbx), %%ymm0, %%ymm0; vmovdqu %%ymm0, (%%rbx); "
        "vzeroupper");
    FORM("vpbroadcastq (%%rbx), %%ymm0; vmovdqu %%ymm0, (%%r8); vzeroupper");
    FORM("vpmaskmovd %%xmm1, %%xmm1, (%%rbx)");
  }
  if (__builtin_cpu_supports("avx512bw")) {
    FORM(
        "shr $8, %%rax; kmovq %%rax, %%k1; vmovdqu8 (%%rbx), %%zmm0%{%%k1%}%{z%};"
        "vmovdqu8 %%zmm0, (%%r8); vzeroupper");
    FORM(
        "shr $8, %%rax; kmovq %%rax, %%k1; vmovdqu8 (%%r8), %%zmm0;"
        "vmovdqu8 %%zmm0, (%%rbx)%{%%k1%}; vzeroupper");
  }
}

CASE(library_copies) {
  const Driver driver;
  for (volatile size_t bytes = 1; bytes <= 56; bytes = bytes + 1) {
    std::array<char, 56> given{};
    std::array<char, 56> taken{};
    for (size_t i = 0; i < bytes; ++i) given[i] = static_cast<char>(bytes + i);
    std::memcpy(const_cast<uint64_t*>(&driver[0xF08]), given.data(), bytes);
    std::memcpy(taken.data(), const_cast<uint64_t*>(&driver[0xF08]), bytes);
    REQUIRE(taken == given);
  }
}

CASE(narrow_polls) {
  const Driver driver;
  const Block x = driver.input(4096, one);
  const auto* bytes = reinterpret_cast<volatile uint8_t*>(driver.registers);
  driver.start_bypass(x, x, 4096);
  usleep(1000);
  REQUIRE(*reinterpret_cast<const volatile uint32_t*>(bytes + 4) == 0);  // clears nothing
  REQUIRE(bytes[0] == 2);
  REQUIRE(bytes[0] == 0);
  Driver::free(x);
}

// Its tables say nothing of the push, so an unwinder takes 8 for a return address.
extern "C" void store_in_a_false_frame(volatile uint64_t* place, uint64_t value);
__asm__(
    ".pushsection .text\n"
    "store_in_a_false_frame: .cfi_startproc\n"
    "  push $8\n"
    "  mov %rsi, (%rdi)\n"
    "  pop %rax\n"
    "  ret\n"
    ".cfi_endproc\n"
    ".popsection");

CASE(access_in_a_frame_that_cannot_be_unwound) {
  const Driver driver;
  for (uint64_t i = 0; i < 3; ++i) {
    store_in_a_false_frame(&driver[0x418], i);
    REQUIRE(driver[0x418] == i);
  }
}

CASE(jump_through_a_register) {
  const Driver driver;
  __asm__ volatile("jmp *(%0)" : : "r"(driver.registers));
}

// The device rounds to nearest and keeps subnormals, whatever the program has chosen.
CASE(own_rounding_mode) {
  Driver driver;
  const Block x = driver.input(64, 0x3C01);
  const Block y = driver.input(64, 0x1000);  // half of x's last place
  const Block tiny = driver.input(64, 0x0001);
  const unsigned mode = _MM_ROUND_TOWARD_ZERO | _MM_FLUSH_ZERO_ON | 0x40 | _MM_MASK_MASK;
  _mm_setcsr(mode);
  driver.add(x, y, x, 64);
  driver.add(tiny, tiny, tiny, 64);
  REQUIRE(_mm_getcsr() == mode);
  for (const Block& block : {x, tiny}) driver.invalidate(block);
  REQUIRE(x.holds<uint16_t>(0x3C02) && tiny.holds<uint16_t>(0x0002));
  for (const Block& block : {x, y, tiny}) Driver::free(block);
}
