// The words for events' parts, the same in logs, timelines, waves and profiles.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "traces/events/events.h"

namespace presil::event {

inline std::string_view name_of(Span::Lane lane) {
  static constexpr auto names =
      std::to_array<Text>({"task", "scalar", "wait", "barrier", "io", "move", "compute"});
  return names.at(static_cast<std::size_t>(lane));
}

inline std::string_view name_of(Copy::Path path) {
  static constexpr auto names = std::to_array<Text>(
      {"copy to the device", "copy to the host", "copy within the device", "fill"});
  return names.at(static_cast<std::size_t>(path));
}

inline bool is_memory_core(Number core) { return core % Span::cluster_width == 0; }

// "cluster 1, core 3"
inline std::string core_name(Number core) {
  const Number cluster = core / Span::cluster_width;
  return is_memory_core(core)
             ? fmt::format("cluster {}, memory core", cluster)
             : fmt::format("cluster {}, core {}", cluster, core % Span::cluster_width - 1);
}

// "Union2 <<<8, 1, 1>>>"
inline std::string shape_of(const Launch& launch) {
  return fmt::format("{} <<<{}, {}, {}>>>",
                     launch.clusters == 0 ? "Block" : fmt::format("Union{}", launch.clusters),
                     launch.x, launch.y, launch.z);
}

// A Site that outlasts its event.
struct Place {
  explicit Place(const Site& site)
      : builtin(site.builtin), function(site.function), file(site.file), line(site.line) {}

  // "add.mlu:12", with the folders or without.
  [[nodiscard]] std::string where(bool with_folders) const {
    if (file.empty()) return function.empty() ? "the task's end" : function;
    return fmt::format("{}:{}", with_folders ? file : file.substr(file.rfind('/') + 1), line);
  }

  // What a span of that lane does here.
  [[nodiscard]] std::string doing(Span::Lane lane) const {
    if (lane == Span::Lane::scalar) return "scalar code";
    return lane == Span::Lane::wait ? "wait" : builtin;
  }

  std::string builtin, function, file;
  Number line;
};

}  // namespace presil::event
