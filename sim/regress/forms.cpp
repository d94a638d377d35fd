#include "sim/regress/forms.h"

#include "models/boards/catalog.h"
#include "sim/regress/attempt.h"
#include "sim/rtl/build/rtl_options.h"
#include "traces/recording/recorded_board.h"
#include "util/os/error.h"
#include "util/os/temporary_folder.h"

namespace presil::regress {

const NamedForm& Forms::of(const Test& test) {
  const std::pair key(test.board, test.board.empty() ? test.entry.get() : nullptr);
  if (!known_.contains(key)) {
    const BoardSource board = board_of(test);
    known_[key] = {BoardFile(board).name(), cli::form_for(board)};
  }
  return known_.at(key);
}

BoardSource Forms::board_of(const Test& test) const {
  if (!test.board.empty()) return find_board(test.board);
  if (test.entry->kind == Entry::Kind::recording)
    return {"the board in " + test.entry->recording,
            recording::board_of(test.entry->recording).text};
  Test on_model = test;
  on_model.engine = "model";
  const TemporaryFolder folder;
  const Attempt attempt = Bench{suite_.path.parent_path(), folder.path}.run(on_model, "run", {});
  if (!attempt.report || attempt.report->board.empty()) {
    throw Error("cannot tell which chip the test {} is for; give it `boards`. It printed:\n{}",
                test.id, attempt.last_lines());
  }
  return find_board(attempt.report->board);
}

}  // namespace presil::regress
