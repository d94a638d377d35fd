#include "traces/waves/source.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::waves {
namespace {

using namespace std::string_view_literals;

class File : public Source {
 public:
  explicit File(const std::filesystem::path& path)
      : Source(path), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (file_.get() < 0) failed();
    for (char c = 0; start.size() < 4 && read_file(&c, 1) == 1;) start += c;
  }

  std::size_t read(char* to, std::size_t most) override {
    if (start.empty()) return read_file(to, most);
    const std::size_t count = start.copy(to, most);
    start.erase(0, count);
    return count;
  }

  std::string start;  // looked at, but not yet read

 private:
  std::size_t read_file(char* to, std::size_t most) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file_.get(), to, most));
    if (count < 0) failed();
    return count;
  }

  [[noreturn]] void failed() const {
    throw Error("cannot read {}: {}", name, std::strerror(errno));
  }

  Descriptor file_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& path) {
  auto file = std::make_unique<File>(path);
  std::string& start = file->start;
  if (start.empty()) throw Error("{} is empty", file->name);
  for (const auto& [magic, problem] :
       {std::pair("\x1F\x8B"sv, "is compressed; unpack it with gunzip"),
        std::pair("\x28\xB5\x2F\xFD"sv, "is compressed; unpack it with unzstd"),
        std::pair("\xFF\xFE"sv, "is UTF-16; save it as ASCII or UTF-8"),
        std::pair("\xFE\xFF"sv, "is UTF-16; save it as ASCII or UTF-8"),
        std::pair("GHDL"sv, "is a GHW file; have GHDL write --fst or --vcd")}) {
    if (start.starts_with(magic)) throw Error("{} {}", file->name, problem);
  }
  if (start[0] == '\0' || start[0] == '\xFE') return open_fst(path);
  if (start.starts_with("\xEF\xBB\xBF")) start.erase(0, 3);
  return file;
}

}  // namespace presil::waves
