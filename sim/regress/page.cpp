// The tally as one HTML page, which loads nothing and runs no script.
#include <fmt/format.h>

#include "sim/regress/markup.h"
#include "sim/regress/tally.h"
#include "util/os/units.h"

namespace presil::regress {
namespace {

constexpr std::size_t max_in_full = 200;  // failures of one group

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2330; --dim: #5b6676; --paper: #fff; --panel: #f3f5f8;
        --rule: #d5dae2; --good: #14753a; --bad: #c0261d; --wave: #1f5fbf; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e8f0; --dim: #9aa5b5; --paper: #14181f; --panel: #1e242e; --rule: #364050;
          --good: #5fd08a; --bad: #ff8478; --wave: #7fb0ff; } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 1200px; margin: 0 auto; padding: 16px 24px 48px; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; } h2 { margin-top: 32px; border-bottom: 1px solid var(--rule); }
h3 { margin-bottom: 6px; } a { color: var(--wave); }
.good { color: var(--good); } .bad { color: var(--bad); } .dim, figcaption { color: var(--dim); }
details { border: 1px solid var(--rule); border-radius: 6px; padding: 6px 12px; margin: 6px 0; }
summary { cursor: pointer; }
pre { background: var(--panel); padding: 8px; border-radius: 4px; white-space: pre-wrap;
      font-size: 13px; } pre.command { user-select: all; }
table { border-collapse: collapse; } th { text-align: left; }
td, th { padding: 2px 16px 2px 0; border-bottom: 1px solid var(--rule); }
.n { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.bins { columns: 340px; } .bins table { width: 100%; margin-bottom: 16px; break-inside: avoid; }
figure { margin: 8px 0; overflow-x: auto; } .waves { min-width: 900px; }
.waves text { font: 11px monospace; fill: var(--ink); pointer-events: none; }
.waves path, .waves rect { fill: none; stroke: var(--wave); } .waves rect { fill: var(--panel); }
.waves .high { fill: var(--wave); fill-opacity: .15; stroke: none; }
.waves .grid { stroke: var(--rule); } .waves .marker { stroke: var(--bad); stroke-dasharray: 4 2; }
.wrong path, .wrong rect { stroke: var(--bad); } .wrong text { fill: var(--bad); }
.reference path, .reference rect { stroke: var(--good); } .reference text { fill: var(--good); }
</style>
)";

class Page {
 public:
  explicit Page(const Tally& tally) : tally_(tally) {}

  std::string write() {
    const std::string name = escaped(tally_.suite.name());
    say("<title>{0}: {1}</title></head><body>\n<h1>{0}</h1>\n"
        "<p><strong class=\"{2}\">{1}</strong> <span class=\"dim\">in {3:.1f} s of test time, from "
        "{4}</span></p>\n",
        name, tally_.verdict(), tally_.passed() ? "good" : "bad", tally_.seconds,
        escaped(tally_.suite.path.string()));
    if (!tally_.designs.empty()) say("<p class=\"dim\">Design: {}</p>\n", escaped(tally_.designs));
    if (!tally_.without_rtl.empty()) {
      say("<p class=\"bad\">Nothing ran on the RTL in {}, such as {}.</p>\n",
          counted(tally_.without_rtl.size(), "test"), escaped(tally_.without_rtl.front()));
    }
    if (!tally_.groups.empty()) say("<h2>Failures</h2>\n");
    for (const Tally::Group& group : tally_.groups) write(group);
    write_cycles();
    write_coverage();
    if (tally_.rtl_coverage) text_ += page_part_of(*tally_.rtl_coverage);
    write_tests();
    return text_ + "</body></html>\n";
  }

 private:
  template <typename... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  void write(const Tally::Group& group) {
    const std::size_t count = group.failures.size();
    say("<h3><span class=\"bad\">{}</span>: {}</h3>\n", escaped(group.cause),
        counted(count, "test"));
    for (std::size_t i = 0; i < std::min(count, max_in_full); ++i)
      write(*group.failures[i], i == 0);
    if (count > max_in_full) say("<p>The other {} are under Tests.</p>\n", count - max_in_full);
  }

  void write(const Result& result, bool open) {
    say("<details class=\"failure\"{}><summary>{}</summary>\n<pre>{}</pre>\n", open ? " open" : "",
        escaped(result.id), escaped(result.message));
    if (!result.drawing.empty()) {
      say("<figure>{}<figcaption>{}</figcaption></figure>\n", result.drawing,
          escaped(result.caption));
    }
    if (!result.waves.empty()) say("<p><a href=\"{0}\">{0}</a>: ", escaped(result.waves));
    if (!result.waves_note.empty()) {
      say("{}{}.</p>\n", result.waves.empty() ? "<p>" : "", escaped(result.waves_note));
    }
    say("<p>To repeat it:</p><pre class=\"command\">{}</pre>\n",
        escaped(tally_.repeat_command(result)));
    if (!result.output.empty()) {
      say("<details><summary>Output</summary><pre>{}</pre></details>\n", escaped(result.output));
    }
    say("</details>\n");
  }

  void write_cycles() {
    say("<h2>Cycle changes</h2>\n");
    if (tally_.cycle_changes.empty()) return say("<p>None, against the goldens.</p>\n");
    say(R"(<table id="cycles"><tr><th>Test</th><th class="n">Golden</th><th class="n">Now</th>)"
        R"(<th class="n">Change</th></tr>)");
    for (const Tally::CycleChange& change : tally_.cycle_changes) {
      say(R"(<tr><td>{}</td><td class="n">{}</td><td class="n">{}</td>)"
          "<td class=\"n {}\">{:+.2f}%</td></tr>\n",
          escaped(change.id), change.before, change.now,
          change.now < change.before ? "good" : "bad", change.percent());
    }
    say("</table>\n");
  }

  void write_coverage() {
    if (tally_.bins == 0) return;
    say("<h2>Functional coverage</h2>\n<p>{} of {} bins were hit.</p>\n<div class=\"bins\">\n",
        tally_.bins - tally_.missed_bins.size(), tally_.bins);
    for (const auto& [group, bins] : tally_.coverage) {
      say("<table><tr><th>{}</th><th class=\"n\">hits</th></tr>\n", escaped(group));
      for (const Tally::Bin& bin : bins) {
        say("<tr{}><td>{}</td><td class=\"n\">{}</td></tr>\n",
            bin.hits == 0 ? " class=\"bad\"" : "", escaped(bin.name),
            bin.hits == 0 ? "missed" : std::to_string(bin.hits));
      }
      say("</table>\n");
    }
    say("</div>\n");
  }

  void write_tests() {
    say("<h2>Tests</h2>\n<details><summary>All {}</summary><table id=\"tests\">"
        R"(<tr><th>Test</th><th>Result</th><th class="n">Operations</th><th class="n">Cycles</th>)"
        "<th class=\"n\">Seconds</th></tr>\n",
        tally_.results.size());
    for (const Result& result : tally_.results) {
      say(R"(<tr><td>{}</td><td class="{}">{}</td><td class="n">{}</td><td class="n">{}</td>)"
          "<td class=\"n\">{:.2f}</td></tr>\n",
          escaped(result.id), result.passed() ? "good" : "bad",
          result.passed() ? "passed" : escaped(result.cause), result.digests.operations,
          result.digests.whole.cycles, result.seconds);
    }
    say("</table></details>\n");
  }

  const Tally& tally_;
  std::string text_{head};
};

}  // namespace

std::string page_of(const Tally& tally) { return Page(tally).write(); }

}  // namespace presil::regress
