// Tells presil how a kernel has carved an array into parts, so that each part has bounds.
//
// Copy this file into your project. Under any other compiler its macros make no code.
#ifndef PRESIL_PARTS_H_
#define PRESIL_PARTS_H_

#ifdef __PRESIL_CC__
// Until the task ends, an operand of a builtin that starts in these bytes must stay in them.
#define PRESIL_PART(pointer, bytes) __presil_part(pointer, bytes, #pointer)
// Before these bytes are carved in another way.
#define PRESIL_FORGET_PARTS(pointer, bytes) __presil_forget_parts(pointer, bytes)
#else
#define PRESIL_PART(pointer, bytes) ((void)sizeof(pointer), (void)sizeof(bytes))
#define PRESIL_FORGET_PARTS(pointer, bytes) ((void)sizeof(pointer), (void)sizeof(bytes))
#endif

#endif  // PRESIL_PARTS_H_
