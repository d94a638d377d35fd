// Keeps presil in the programs that this one starts, whatever environment it gives them.
// These hooks may run between vfork and exec, so they use the stack and nothing else.
#include <alloca.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstring>
#include <string_view>

#include "sim/client/environment.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/program_kind.h"

namespace presil::client {
namespace {

using Strings = char* const*;

struct Needed {
  std::string_view name;
  const char* part;  // empty if any value will do
  const char* value;
};

void warn_if_static(const char* path) {
  const link::Link* link = find_link();
  if (path == nullptr || link == nullptr || link->node_count == 0) return;
  std::array<char, sizeof(link::Node)> node{};
  stpcpy(stpcpy(stpcpy(node.data(), link->nodes[0].folder.data()), "/"),
         link->nodes[0].name.data());
  if (kind_of_program(path, node.data()) != ProgramKind::static_driver) return;
  for (const char* text : {"presil: ", path,
                           " is statically linked, so it cannot reach the board. Link it without "
                           "-static\n"}) {
    kernel(SYS_write, STDERR_FILENO, text, std::strlen(text));
  }
}

template <typename Start>
int with_environment(const char* path, Strings given, Start start) {
  const Environment& own = environment();
  if (own.session[0] == 0) return start(given);
  warn_if_static(path);
  const std::array<Needed, 4> needed{{{session_variable, "", own.session.data()},
                                      {link::variable, "", own.link.data()},
                                      {preload_variable, own.library.data(), own.library.data()},
                                      {asan_variable, asan_setting, asan_setting}}};
  std::size_t count = 0;
  while (given != nullptr && given[count] != nullptr) ++count;
  auto** entries = static_cast<char**>(alloca((count + needed.size() + 1) * sizeof(char*)));
  for (std::size_t i = 0; i < count; ++i) entries[i] = given[i];

  for (const auto& [name, part, value] : needed) {
    std::size_t i = 0;
    while (i < count && (std::strncmp(entries[i], name.data(), name.size()) != 0 ||
                         entries[i][name.size()] != '=')) {
      ++i;
    }
    const char* old = i < count ? entries[i] + name.size() + 1 : "";
    if (*old != 0 && std::strstr(old, part) != nullptr) continue;
    if (i == count) ++count;
    entries[i] =
        static_cast<char*>(alloca(name.size() + std::strlen(value) + std::strlen(old) + 3));
    char* end = entries[i];
    for (const char* piece : {name.data(), "=", value, *old != 0 ? ":" : "", old}) {
      end = stpcpy(end, piece);
    }
  }
  entries[count] = nullptr;
  return start(entries);
}

// Gathers the arguments of execl and its like; `rest` is left just after them.
template <typename Start>
int with_arguments(char* first, va_list rest, Start start) {
  va_list counting;
  va_copy(counting, rest);
  std::size_t count = 0;
  for (char* word = first; word != nullptr; word = va_arg(counting, char*)) ++count;
  va_end(counting);
  auto** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  arguments[0] = first;
  for (std::size_t i = 1; i <= count; ++i) arguments[i] = va_arg(rest, char*);
  return start(arguments);
}

}  // namespace

#define HOOK_EXEC(name)                                                                \
  HOOK(int, name, const char* path, Strings argv, Strings given) {                     \
    return with_environment(path, given,                                               \
                            [&](Strings env) { return NEXT(name)(path, argv, env); }); \
  }
HOOK_EXEC(execve)
HOOK_EXEC(execvpe)

HOOK(int, execv, const char* path, Strings argv) { return hook_execve(path, argv, environ); }
HOOK(int, execvp, const char* path, Strings argv) { return hook_execvpe(path, argv, environ); }

HOOK(int, fexecve, int fd, Strings argv, Strings given) {
  return with_environment(nullptr, given,
                          [&](Strings env) { return NEXT(fexecve)(fd, argv, env); });
}

#define HOOK_EXECL(name, exec, environment)                                                       \
  HOOK(int, name, const char* path, char* first, ...) {                                           \
    va_list rest;                                                                                 \
    va_start(rest, first);                                                                        \
    const int result =                                                                            \
        with_arguments(first, rest, [&](Strings argv) { return exec(path, argv, environment); }); \
    va_end(rest);                                                                                 \
    return result;                                                                                \
  }
HOOK_EXECL(execl, hook_execve, environ)
HOOK_EXECL(execlp, hook_execvpe, environ)
HOOK_EXECL(execle, hook_execve, va_arg(rest, Strings))

#define HOOK_SPAWN(name)                                                                     \
  HOOK(int, name, pid_t* child, const char* path, const posix_spawn_file_actions_t* actions, \
       const posix_spawnattr_t* attributes, Strings argv, Strings given) {                   \
    return with_environment(path, given, [&](Strings env) {                                  \
      return NEXT(name)(child, path, actions, attributes, argv, env);                        \
    });                                                                                      \
  }
HOOK_SPAWN(posix_spawn)
HOOK_SPAWN(posix_spawnp)

}  // namespace presil::client
