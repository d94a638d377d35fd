#include "sim/session/wire.h"

#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <filesystem>

namespace presil::wire {
namespace {
namespace fs = std::filesystem;

// Paths and names are arbitrary bytes, so each field is a length and those bytes.
class Writer {
 public:
  void put(std::uint64_t number) { text.append(reinterpret_cast<char*>(&number), sizeof number); }
  void put(std::string_view string) {
    put(string.size());
    text += string;
  }
  std::string text;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}
  [[nodiscard]] bool done() const { return rest_.empty(); }
  std::uint64_t number() {
    std::uint64_t number = 0;
    take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }
  std::string_view view() { return take(number()); }
  std::string string() { return std::string(view()); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view rest_;
};

void put_stack(Writer& out, const Stack& stack) {
  for (const std::uintptr_t address : stack) {
    const std::optional<Frame> frame = locate(address);
    if (!frame) continue;
    out.put(frame->module);
    out.put(frame->offset);
  }
  out.put("");
}

std::vector<Frame> get_stack(Reader& in) {
  std::vector<Frame> stack;
  for (std::string module = in.string(); !module.empty(); module = in.string()) {
    stack.push_back({.module = module, .offset = in.number()});
  }
  return stack;
}

}  // namespace

std::optional<Frame> locate(std::uintptr_t address) {
  // Unlike dladdr this takes no lock, which another thread may hold while it waits for ours.
  dl_find_object found{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return std::nullopt;
  const link_map& module = *found.dlfo_link_map;
  const std::string name = fs::path(module.l_name).filename();
  if (name.starts_with("libpresil_") || name == "libcnrt.so") return std::nullopt;
  std::error_code ignored;
  const fs::path path = name.empty() ? fs::read_symlink("/proc/self/exe", ignored)
                                     : fs::absolute(module.l_name, ignored);
  if (path.empty()) return std::nullopt;
  return Frame{.module = path, .offset = address - module.l_addr};
}

std::string encode(const std::vector<std::string_view>& fields) {
  Writer out;
  for (const std::string_view field : fields) out.put(field);
  return out.text;
}

std::vector<std::string> decode_fields(std::string_view text) {
  std::vector<std::string> fields;
  for (Reader in(text); !in.done();) fields.push_back(in.string());
  return fields;
}

std::string encode(const Settings& settings) {
  std::vector<std::string_view> fields{settings.board.path, settings.board.text,
                                       settings.check ? "on" : "off"};
  for (const auto& [name, value] : settings.options) fields.insert(fields.end(), {name, value});
  return encode(fields);
}

Settings decode_settings(std::string_view text) {
  Reader in(text);
  Settings settings{.board = {in.string(), in.string()}, .check = in.string() == "on"};
  while (!in.done()) {
    const std::string name = in.string();
    settings.options[name] = in.string();
  }
  return settings;
}

std::string encode(const Finding& finding) {
  Writer out;
  out.put(static_cast<std::uint64_t>(finding.kind));
  out.put(static_cast<std::uint64_t>(finding.severity));
  out.put(static_cast<std::uint64_t>(finding.final));
  out.put(finding.rule);
  out.put(finding.message);
  out.put(finding.fix);
  put_stack(out, finding.stack);
  for (const RelatedLocation& party : finding.others) {
    out.put(party.label);
    put_stack(out, party.stack);
  }
  return out.text;
}

LocatedFinding decode_finding(std::string_view text) {
  Reader in(text);
  LocatedFinding finding{.kind = static_cast<Kind>(in.number()),
                         .severity = static_cast<Severity>(in.number()),
                         .final = in.number() != 0,
                         .rule = in.string(),
                         .message = in.string(),
                         .fix = in.string(),
                         .stack = get_stack(in)};
  while (!in.done()) finding.others.push_back({.label = in.string(), .stack = get_stack(in)});
  return finding;
}

std::string encode(const Stack& stack) {
  Writer out;
  put_stack(out, stack);
  return out.text;
}

std::vector<Frame> decode_stack(std::string_view text) {
  Reader in(text);
  return get_stack(in);
}

std::string encode(Channel channel, std::string_view text, std::string_view encoded_stack) {
  Writer out;
  out.put(static_cast<std::uint64_t>(channel));
  out.put(text);
  out.put(encoded_stack);
  return out.text;
}

EncodedLine take_line(std::string_view& stream) {
  Reader in(stream);
  const EncodedLine line{static_cast<Channel>(in.number()), in.view(), in.view()};
  stream = in.rest();
  return line;
}

}  // namespace presil::wire
