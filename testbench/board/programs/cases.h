// A test program is a set of named cases; its first argument picks one. A case exits with 1 and a
// message when it sees something wrong.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define REQUIRE(condition)                                                                       \
  ((condition) ? void()                                                                          \
               : (std::fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), \
                  std::_Exit(1)))

// Tells the test which line a finding must name.
#define GUILTY(...) (std::printf("guilty %d\n", __LINE__), std::fflush(stdout), __VA_ARGS__)

#define CASE(name)                                                           \
  static void name();                                                        \
  static const bool name##_registered = cases().emplace(#name, name).second; \
  static void name()

inline std::map<std::string, void (*)()>& cases() {
  static std::map<std::string, void (*)()> all;
  return all;
}

// The program's own path, the case's name, then the case's arguments.
inline char** arguments = nullptr;
