// void presil_call_on_stack(void (*function)(void*), void* argument, void* stack_top)
// The frame information lets unwinders and debuggers cross back to the caller's stack.
  .intel_syntax noprefix
  .text
  .globl presil_call_on_stack
  .hidden presil_call_on_stack
  .type presil_call_on_stack, @function
presil_call_on_stack:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  mov rsp, rdx
  mov rax, rdi
  mov rdi, rsi
  call rax
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size presil_call_on_stack, . - presil_call_on_stack

  .section .note.GNU-stack, "", @progbits
