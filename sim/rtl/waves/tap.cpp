#include "sim/rtl/waves/tap.h"

#include <fmt/format.h>
#include <unistd.h>

namespace presil::rtl {

WaveTap::WaveTap(Design& design, const Settings& settings, const std::vector<Label>& labels)
    : operations(settings.waves.operations.numbers),
      design_(design),
      declarations_("$scope module presil $end\n"),
      scopes_(settings.waves.traced_scopes),
      ends_at_error_(settings.waves.last_cycles != 0) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    declarations_ +=
        fmt::format("$var {} presil{} {} $end\n", labels[i].is_text ? "string 1" : "wire 64", i,
                    labels[i].name + (labels[i].is_text ? "" : " [63:0]"));
  }
  declarations_ += "$upscope $end\n";
  design_.watch({this, [](void* self, const char* text, std::size_t size) {
                   static_cast<WaveTap*>(self)->send({text, size});
                 }});
}

WaveTap::~WaveTap() {
  design_.watch({});
  if (owner_ == getpid()) delete ring_;
}

void WaveTap::send(std::string_view text) {
  if (ends_at_error_ && reporter_.any_error()) return design_.trace(false);
  reporter_.send(*ring_, text);
}

void WaveTap::trace(bool on) {
  if (on && owner_ != getpid()) {
    owner_ = getpid();
    ring_ = reporter_.open_waves().release();
    send(declarations_);
    design_.begin_waves(scopes_);
  }
  design_.trace(on);
}

void WaveTap::set(std::size_t label, std::uint64_t number) {
  fmt::memory_buffer line;
  fmt::format_to(std::back_inserter(line), "b{:b} presil{}\n", number, label);
  send({line.data(), line.size()});
}

void WaveTap::set(std::size_t label, std::string_view text) {
  std::string line = "s";
  for (const unsigned char c : text) {
    line +=
        c > ' ' && c != '\\' ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  send(fmt::format("{} presil{}\n", line, label));
}

}  // namespace presil::rtl
