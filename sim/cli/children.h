// The processes below `presil run`. It is their subreaper, so none leaves the tree.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <vector>

namespace presil::cli {

class Children {
 public:
  struct Watched {
    pid_t id = 0;               // 0 for none
    std::optional<int> status;  // its wait status, once it has ended

    [[nodiscard]] bool is_running() const { return id != 0 && !status; }
  };

  // `symbolizer` gives that process's id, or 0.
  explicit Children(std::function<pid_t()> symbolizer);

  // Collects those that have ended.
  void reap();

  // All but presil's own.
  [[nodiscard]] std::vector<pid_t> of_user() const;
  void signal_users(int signal) const;
  // Follows a SIGTERM: a script gets a moment to clean up, and what is left is killed.
  void await_or_kill_users();

  Watched program;
  Watched board;

 private:
  std::function<pid_t()> symbolizer_;
  std::vector<pid_t> inherited_;  // from before an exec of presil, as in `sleep 9 & exec presil`
};

}  // namespace presil::cli
