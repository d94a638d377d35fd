// Shows how far a run is: in one line on a terminal, else in a line now and then. Each failure
// gets a line at once.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "sim/regress/result.h"
#include "util/os/files.h"
#include "util/os/terminal.h"

namespace presil::regress {

class StatusLine {
 public:
  StatusLine() = default;
  ~StatusLine() { write_all(STDOUT_FILENO, erase()); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  // `news` are whole lines, which stay.
  void show(const std::string& status, const std::string& news = "") {
    std::string text = erase() + news;
    if (on_terminal_ || Clock::now() - shown_ > std::chrono::seconds(10)) {
      shown_ = Clock::now();
      text += on_terminal_ ? status : status + "\n";
    }
    write_all(STDOUT_FILENO, text);
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string erase() const { return on_terminal_ ? "\r\x1b[K" : ""; }

  bool on_terminal_ = takes_escapes(STDOUT_FILENO);
  Clock::time_point shown_ = Clock::now();
};

class Progress {
 public:
  Progress(std::size_t done, std::size_t total) : done_(done), total_(total) { show(""); }

  void add(const Result& result) {
    ++done_;
    failed_ += result.passed() ? 0 : 1;
    show(result.passed() ? "" : fmt::format("FAILED {}: {}\n", result.id, result.cause));
  }

 private:
  void show(const std::string& news) {
    line_.show(fmt::format("{} of {} done, {} failed", done_, total_, failed_), news);
  }

  std::size_t done_, total_, failed_ = 0;
  StatusLine line_;
};

}  // namespace presil::regress
