// Whether the interposer can get into a program. Safe between vfork and exec.
#pragma once

namespace presil::preload {

enum class ProgramKind {
  other,  // dynamic, a script, or unreadable: exec decides
  static_binary,
  static_driver,  // static, and it holds the name of a device node
  foreign,        // not for x86-64
  set_id,
};

ProgramKind kind_of_program(const char* path);

}  // namespace presil::preload
