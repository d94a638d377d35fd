// void presil_run_with(greg_t* registers, const void* code, void* xsave_area, uint64_t features)
// Calls `code` with the registers of a signal context, and stores them back. The stack pointer
// stays ours. With features 0 the vector and x87 state is left alone.
#define EACH(DO) DO(r8, 0); DO(r9, 1); DO(r10, 2); DO(r11, 3); DO(r12, 4); DO(r13, 5); \
  DO(r14, 6); DO(r15, 7); DO(rsi, 9); DO(rbp, 10); DO(rbx, 11); DO(rdx, 12); DO(rax, 13); DO(rcx, 14)
#define LOAD(reg, i) mov reg, [rdi + 8 * i]
#define STORE(reg, i) mov [rdi + 8 * i], reg
#define RDI_SLOT [rdi + 8 * 8]
#define FLAGS_SLOT [rdi + 8 * 17]
#define STATUS_FLAGS 0x8D5

  .intel_syntax noprefix
  .text
  .globl presil_run_with
  .hidden presil_run_with
  .type presil_run_with, @function
presil_run_with:
  push rbx
  push rbp
  push r12
  push r13
  push r14
  push r15
  push rcx  // [rsp + 24] features
  push rdx  // [rsp + 16] xsave_area
  push rsi  // [rsp + 8] code
  push rdi  // [rsp] registers

  jrcxz 1f
  mov rsi, rdx
  mov eax, ecx
  xor edx, edx
  xrstor64 [rsi]
1:
  mov rax, FLAGS_SLOT
  and eax, STATUS_FLAGS
  push rax
  popfq
  EACH(LOAD)
  mov rdi, RDI_SLOT
  call [rsp + 8]

  push rdi
  mov rdi, [rsp + 8]
  pop qword ptr RDI_SLOT
  EACH(STORE)
  pushfq
  pop rax
  and eax, STATUS_FLAGS
  and qword ptr FLAGS_SLOT, ~STATUS_FLAGS
  or FLAGS_SLOT, rax

  mov rax, [rsp + 24]
  test eax, eax
  jz 2f
  mov rsi, [rsp + 16]
  xor edx, edx
  xsave64 [rsi]
  fninit
  mov dword ptr [rsp], 0x1F80
  ldmxcsr [rsp]
2:
  add rsp, 32
  pop r15
  pop r14
  pop r13
  pop r12
  pop rbp
  pop rbx
  ret
  .size presil_run_with, . - presil_run_with

  .section .note.GNU-stack, "", @progbits
