#include "testbench/host/fpga/defects.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <span>

namespace presil::test {
namespace {

long alignment(const Recording& r) { return r.board.starts_with("v2") ? 32 : 16; }
long padded(const Recording& r) { return r.scenario.padded(alignment(r)); }
bool is(const Recording& r, const char* kind) { return r.scenario.kind.starts_with(kind); }

Lines::iterator find(Recording& r, const std::string& prefix) {
  return std::ranges::find_if(r.lines,
                              [&](const std::string& it) { return it.starts_with(prefix); });
}

void replace(Recording& r, const std::string& pattern, const std::string& with) {
  const std::regex expression(pattern);
  for (std::string& line : r.lines) line = std::regex_replace(line, expression, with);
}

// All that follows the line is replaced.
void continue_with(Recording& r, const std::string& line, const Lines& rest) {
  r.lines.erase(find(r, line) + 1, r.lines.end());
  r.lines.insert(r.lines.end(), rest.begin(), rest.end());
}

Lines allocation(const std::string& name, long bytes) {
  return {fmt::format("mmap mem len={:#x} prot=0x3 flags=0x1 off=0x20000000 -> {}", bytes, name),
          fmt::format("ioctl mem 0xc010460f vm2phy virt={}+0x0 phys_in=0x0", name)};
}

std::string cache(const char* what, const std::string& name, long bytes) {
  return fmt::format("ioctl mem {} {} offset={}+0x0 size={:#x}",
                     what[0] == 'f' ? "0x4010460d" : "0x4010460c", what, name, bytes);
}

// Leaves out a buffer that was mapped only to be replaced. Its successor frees what it did.
void skip_buffer(Recording& r, const std::string& name, const std::string& predecessor) {
  const std::string freed = *find(r, "munmap " + predecessor + " ");
  r.lines.erase(find(r, freed));
  *find(r, "munmap " + name + " ") = freed;
  const std::regex mentions("\\b" + name + "\\b");
  std::erase_if(r.lines, [&](const std::string& it) { return std::regex_search(it, mentions); });
}

void d3(Recording& r) {
  if (r.board != "kd") {
    replace(r, "offset=0xffffffffe0000000",
            fmt::format("offset=b1+{:#x}", r.scenario.number("inner")));
  }
  // With the pointer translated, this scenario's source is too short.
  if (r.scenario.number("in_offset") != 0) continue_with(r, "call PerformBypass", {"throw"});
}

void convert_count(Recording& r, long count) {
  replace(r, "(write 0x4(18|20)) .*", fmt::format("$1 {:#018x}", count));
  replace(r, R"(in\.c=\d+)", fmt::format("in.c={}", count));
}

void d4(Recording& r) {
  if (is(r, "feed")) convert_count(r, padded(r) / r.scenario.dim(0));
}

void d5(Recording& r) {
  if (!is(r, "add_")) return;
  if (r.board != "v2") {
    std::erase_if(r.lines, [](const std::string& it) {
      return std::regex_search(it, std::regex("(> |virt=)b7|munmap b6"));
    });
    replace(r, R"(\bb7\b)", "b6");
  } else if (r.scenario.text("type") == "fp16") {
    replace(r, "mmap mem len=\\w+(.*b8)", fmt::format("mmap mem len={:#x}$1", 2 * padded(r)));
  }
}

void d6(Recording& r) {
  if (r.board == "v2-int8" || r.scenario.number("external") == 0 || r.scenario.dense() == padded(r))
    return;
  r.lines.erase(find(r, "munmap b4"));
  r.lines.insert(find(r, "read 0x000"), "munmap b2 len=0x4");
  replace(r, "write 0x408 0x0$", "write 0x408 b5+0x0");
}

Lines fp32_bypass(const std::string& from, const std::string& to, long count) {
  return {"read 0x000 0x0000000000000000",  "write 0x090 0x0000000000000000",
          "write 0x080 0x0000000000000000", "write 0x408 " + from + "+0x0",
          "write 0x410 " + to + "+0x0",     fmt::format("write 0x418 {:#018x}", count),
          "write 0x400 0x0000000000000002", "read 0x000 0x0000000000000002",
          "read 0x080 0x3f00000040000000",  "write 0x090 0x0000000000000000"};
}

Lines operator+(Lines first, const Lines& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void d7_feed(Recording& r) {
  const long count = padded(r);
  const Lines scale{"scale 0x3f000000 0x40000000"};
  if (r.scenario.kind == "feed_kernel") {
    return continue_with(
        r, "call Compute",
        Lines{cache("flush", "b4", 4 * count)} + fp32_bypass("b4", "b3", count) + scale);
  }
  continue_with(r, "call format_image",
                Lines{cache("flush", "b1", 4 * count), "tensor in addr=b1+0x0 type=fp32",
                      "data b1+0x0 0000fcc2", "call PerformBypass"} +
                    fp32_bypass("b1", "b2", count) + Lines{"return 0"} + scale);
}

// The reference kernel asks for fp16 inputs itself; ours add int8 on the CPU, as on v2-int8.
void d7_int8_add(Recording& r) {
  if (r.reference && r.scenario.kind == "add_kernel") return;
  const long count = padded(r);
  continue_with(
      r, "call Init",
      allocation("b6", count) +
          Lines{"munmap b5 len=0x1", cache("flush", "b6", count),
                fmt::format("tensor out addr=b6+0x0 type=int8 fpga_data_num={}", count),
                "call Compute", cache("invalidate", "b2", count), cache("invalidate", "b4", count),
                cache("flush", "b6", count), "scale 0x40400000 0x00000000"});
}

void d7(Recording& r) {
  if (r.board != "v2") return;
  if (is(r, "feed") && r.lines.back() == "throw") d7_feed(r);
  if (r.scenario.text("fn") == "format_ofm") skip_buffer(r, "b2", "b1");
  if (is(r, "add_") && r.scenario.text("type") == "int8") return d7_int8_add(r);
  if (is(r, "add_")) skip_buffer(r, "b6", "b5");
  if (is(r, "add_") && !r.reference) skip_buffer(r, "b7", "b5");
}

void d8(Recording& r) {
  for (std::size_t i = 1; i < r.lines.size(); ++i) {
    if (r.lines[i - 1].starts_with("read 0x080")) r.lines[i] = "write 0x090 0x0000000000000000";
  }
  if (r.board == "v2-int8" && is(r, "ewadd") && r.scenario.number("act") != 0) {
    continue_with(r, "call ComputeFpgaEWAdd", {"throw"});
  }
}

void d9(Recording& r) { replace(r, "write 0x090 0xffffffffffff", "write 0x090 0x000000010000"); }

void d10(Recording& r) {
  const Scenario& s = r.scenario;
  if (s.text("in") == "int8" && s.text("out") != "fp16" && s.number("act") == 0) {
    continue_with(r, "call PerformBypass", {"throw"});
  }
}

void d11(Recording& r) {
  const Scenario& s = r.scenario;
  if (is(r, "feed_kernel") && s.dim(0) > 1) {
    convert_count(r, padded(r));
    const auto compute = find(r, "call Compute") - r.lines.begin();
    const std::string size = fmt::format("size={:#x}", padded(r) * s.bytes_of("type"));
    for (std::string& line : std::span(r.lines).subspan(compute)) {
      line = std::regex_replace(line, std::regex("size=.*"), size);
    }
  }
  if (!is(r, "ofm")) return;
  // The fp32 form and the two-dimensional one have room for one image only.
  const auto count = find(r, "tensor out");
  const long recorded = std::stol(count->substr(count->rfind('=') + 1));
  const long size = count->find("fp32") != std::string::npos ? 4 : 2;
  if (recorded == padded(r)) return;
  replace(r, fmt::format("={:#x}\\b", recorded * size), fmt::format("={:#x}", padded(r) * size));
  replace(r, "fpga_data_num=.*", fmt::format("fpga_data_num={}", padded(r)));
}

void d12(Recording& r) {
  if (r.board != "v2-int8") return;
  if (is(r, "ewadd") && r.scenario.number("sx") != r.scenario.number("sy")) {
    continue_with(r, "call ComputeFpgaEWAdd", {"throw"});
  }
  if (is(r, "add_") && r.scenario.dense() != padded(r)) {
    replace(r, fmt::format("^(data b6.0x0 .{{{}}}).*", 2 * r.scenario.dense()), "$1");
    replace(r, fmt::format("size={:#x}$", r.scenario.dense()),
            fmt::format("size={:#x}", padded(r)));
  }
}

void d13(Recording& r) {
  if (!is(r, "open_close") || (r.board != "v1" && r.board != "v2")) return;
  r.lines.insert(find(r, "munmap regs") + 1, {"close drv", "close mem"});
}

void d15(Recording& r) {
  if (r.board != "kd") return;
  if (is(r, "open_close")) r.lines.emplace_back("open /dev/fpgadrv0 flags=0x2 -> drv");
  if (!is(r, "alloc")) return;
  std::erase(r.lines, "munmap b1 len=0x0");
  if (r.scenario.number("size") != 0) return;
  continue_with(r, "call Alloc",
                {"mmap drv len=0x1 prot=0x3 flags=0x1 off=0x0 -> b1", "call fpga_flush",
                 "ioctl drv 0x4010470d flush addr=b1+0x0 size=0x0", "call fpga_invalidate",
                 "ioctl drv 0x4010470c invalidate addr=b1+0x0 size=0x0", "call Free",
                 "munmap b1 len=0x1", "call Free again"});
}

void d16(Recording& r) {
  std::erase_if(r.lines,
                [](const std::string& it) { return it.find(" in.c=0 ") != std::string::npos; });
}

void d17(Recording& r) {
  if (r.board == "v2-int8" && r.scenario.number("const0") > 127) {
    continue_with(r, "call ComputeFpgaEWAdd", {"throw"});
  }
}

}  // namespace

const std::vector<Defect>& defects() {
  static const std::vector<Defect> all{
      {"D3 interior pointers become address 0", d3},
      {"D4 a padded image is converted in part", d4},
      {"D5 the add's padded output is replaced", d5},
      {"D6 unaligned external data is lost", d6},
      {"D7 v2 refuses types and allocates three times", d7},
      {"D8 the activation is not cleared, or not written", d8},
      {"D9 a negative slope destroys the type", d9},
      {"D10 int8 is converted to the wrong type", d10},
      {"D11 only one image of a batch is handled", d11},
      {"D12 the int8 adds ignore y's scale or the padding", d12},
      {"D13 descriptors stay open", d13},
      {"D15 KD's failed mapping, stale descriptor and second free", d15},
      {"D16 KD sends an empty last piece", d16},
      {"D17 the int8 add's constants spill into each other", d17}};
  return all;
}

Lines renumbered(Lines lines) {
  static const std::regex buffer(R"(\bb\d+\b)");
  std::map<std::string, std::size_t> numbers;
  for (std::string& line : lines) {
    std::string rest = line;
    line.clear();
    for (std::smatch match; std::regex_search(rest, match, buffer); rest = match.suffix()) {
      const std::size_t number = numbers.try_emplace(match.str(), numbers.size() + 1).first->second;
      line += fmt::format("{}b{}", match.prefix().str(), number);
    }
    line += rest;
  }
  return lines;
}

}  // namespace presil::test
