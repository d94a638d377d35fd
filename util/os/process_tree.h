// The processes and threads below a process, from /proc. Those that end meanwhile are left out.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace presil {

std::vector<pid_t> threads_of(pid_t process);
std::vector<pid_t> children_of(pid_t process);

// A parent comes before its children.
std::vector<pid_t> descendants_of(pid_t process);

// The processes that were started with that "NAME=VALUE" in their environment.
std::vector<pid_t> processes_with(const std::string& environment_entry);

// The name that ps shows.
std::string program_of(pid_t process);

}  // namespace presil
