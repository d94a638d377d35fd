// Whether the client can get into a program. Safe between vfork and exec.
#pragma once

namespace presil::client {

enum class ProgramKind {
  other,  // dynamic, a script, or unreadable: exec decides
  static_binary,
  static_driver,  // static, and it holds `node_name`
  foreign,        // not for x86-64
  set_id,
};

ProgramKind kind_of_program(const char* path, const char* node_name = nullptr);

}  // namespace presil::client
