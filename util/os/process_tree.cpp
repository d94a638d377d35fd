#include "util/os/process_tree.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "util/os/number_range.h"

namespace presil {
namespace {

namespace fs = std::filesystem;

std::vector<pid_t> ids_in(const fs::path& folder) {
  std::vector<pid_t> ids;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (const auto id = whole_number(entry->path().filename().native())) {
      ids.push_back(static_cast<pid_t>(*id));
    }
  }
  return ids;
}

}  // namespace

std::vector<pid_t> threads_of(pid_t process) {
  return ids_in(fmt::format("/proc/{}/task", process));
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> children;
  for (const pid_t thread : threads_of(process)) {
    std::ifstream list(fmt::format("/proc/{}/task/{}/children", process, thread));
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

std::vector<pid_t> descendants_of(pid_t process) {
  std::vector<pid_t> all = children_of(process);
  for (std::size_t next = 0; next < all.size(); ++next) {
    const std::vector<pid_t> children = children_of(all[next]);
    all.insert(all.end(), children.begin(), children.end());
  }
  return all;
}

std::vector<pid_t> processes_with(const std::string& environment_entry) {
  std::vector<pid_t> found;
  for (const pid_t process : ids_in("/proc")) {
    std::ifstream environment(fmt::format("/proc/{}/environ", process));
    for (std::string entry; std::getline(environment, entry, '\0');) {
      if (entry == environment_entry) found.push_back(process);
    }
  }
  return found;
}

std::string program_of(pid_t process) {
  std::string name;
  std::ifstream file(fmt::format("/proc/{}/comm", process));
  std::getline(file, name);
  return name;
}

}  // namespace presil
