#include "traces/recording/recorded_board.h"

#include "traces/recording/reader.h"
#include "util/os/error.h"

namespace presil::recording {

RecordedBoard board_of(const std::string& recording) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::is_other(recording, ignored)) {
    throw Error("{} is a pipe or a device; save the recording as a file first", recording);
  }
  Reader reader(recording);
  const auto* board = std::get_if<event::Board>(&reader.next());
  if (board == nullptr) {
    throw Error("{} has nothing to replay: its run never used a device", recording);
  }
  RecordedBoard found{std::string(board->family), std::string(board->file)};
  if (found.family != "soc") return found;
  if (const auto* place = std::get_if<event::BoardPath>(&reader.next())) {
    found.path = fs::proximate(fs::canonical(recording).parent_path() / place->path);
  }
  return found;
}

}  // namespace presil::recording
