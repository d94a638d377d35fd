// Where a Reader gets its text. Failures throw Error.
#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>

namespace presil::waves {

// Yields VCD text.
class Source {
 public:
  explicit Source(std::string name, bool is_fst = false) : name(std::move(name)), is_fst(is_fst) {}
  virtual ~Source() = default;

  // Waits for at least one byte, and returns 0 only at the end.
  virtual std::size_t read(char* to, std::size_t most) = 0;

  const std::string name;
  const bool is_fst;
};

// Gives a text, which must outlive it, in pieces of at most the given size.
class TextSource : public Source {
 public:
  explicit TextSource(std::string_view text, std::size_t piece = ~std::size_t{0})
      : Source("text"), text_(text), piece_(piece) {}

  std::size_t read(char* to, std::size_t most) override {
    const std::size_t count = text_.copy(to, std::min(most, piece_));
    text_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view text_;
  std::size_t piece_;
};

// A VCD or FST file, told apart by its content. VCD may come from a pipe.
std::unique_ptr<Source> open_source(const std::filesystem::path& path);

std::unique_ptr<Source> open_fst(const std::filesystem::path& path);

// Do its blocks end where the file does, with the names of its signals among them?
bool is_whole_fst(const std::filesystem::path& path);

}  // namespace presil::waves
