// Some folders of /sys are the board's, and lie below a temporary folder. The rest of /sys is the
// host's, and on such a board no program may write there.
#pragma once

#include <array>

namespace presil::client {

// The path to hand to the kernel.
class Redirected {
 public:
  // To list /dev, or to match a pattern in it, is to look at a folder that has the board's nodes.
  enum class Use { any, list, match };

  explicit Redirected(const char* path, Use use = Use::any);
  Redirected(const Redirected&) = delete;
  Redirected& operator=(const Redirected&) = delete;

  [[nodiscard]] const char* path() const { return path_; }
  [[nodiscard]] bool is_boards() const { return path_ == storage_.data(); }

 private:
  std::array<char, 512> storage_;
  const char* path_;
};

// Takes the temporary folder off the front of a path that a call gives back.
void restore_path(char* path);

// Does the board stand in for the host's own devices?
bool board_has_sysfs();

// Says so, if it is.
bool is_write_to_hosts_sysfs(int folder, const char* path, int flags);

}  // namespace presil::client
