#include "traces/waves/pairing.h"

#include <algorithm>
#include <map>
#include <set>

#include "util/os/error.h"

namespace presil::waves {
namespace {

using Parts = std::vector<const Variable*>;
using Names = std::map<std::string, Parts>;

std::int32_t lowest(const Variable* part) {
  return std::min(part->range->left, part->range->right);
}
std::int32_t highest(const Variable* part) {
  return std::max(part->range->left, part->range->right);
}

// Sorts the parts of a bus, highest first. False, with no change, if they are not such parts.
bool sort_as_bus(Parts& parts) {
  if (!std::ranges::all_of(parts, [](const Variable* v) { return v->range.has_value(); })) {
    return false;
  }
  Parts sorted = parts;
  std::ranges::sort(sorted, std::greater(), lowest);
  const auto overlap = [](const Variable* a, const Variable* b) { return highest(b) >= lowest(a); };
  if (std::ranges::adjacent_find(sorted, overlap) != sorted.end()) return false;
  parts = std::move(sorted);
  return true;
}

// Files declare a variable twice, and give different variables one name. The later ones get "#2".
void separate_namesakes(Names& names) {
  Names more;
  for (auto& [name, parts] : names) {
    if (parts.size() == 1) continue;
    std::set<std::pair<Signal, std::string>> seen;
    std::erase_if(
        parts, [&](const Variable* v) { return !seen.emplace(v->signal, range_text(*v)).second; });
    if (sort_as_bus(parts)) continue;
    for (std::size_t i = 1; i < parts.size(); ++i)
      more[fmt::format("{}#{}", name, i + 1)] = {parts[i]};
    parts.resize(1);
  }
  names.merge(more);
}

Names names_in(const Header& header, const std::string& root, const Selection& selection,
               std::vector<bool>& used) {
  Names names;
  bool has_root = root.empty();
  for (const Variable& variable : header.variables) {
    if (header.shapes[variable.signal] == Shape{Type::bits, 0}) continue;
    std::string path = header.path(variable);
    if (!root.empty()) {
      if (!path.starts_with(root + ".")) continue;
      path.erase(0, root.size() + 1);
      has_root = true;
    }
    const std::string with_range = path + range_text(variable);
    const auto matches = [&](const std::string& pattern) {
      const std::string_view below_top = std::string_view(path).substr(path.find('.') + 1);
      return selects(pattern, path) || selects(pattern, with_range) || selects(pattern, below_top);
    };
    bool wanted = selection.only.empty();
    for (std::size_t i = 0; i < selection.only.size(); ++i) {
      if (matches(selection.only[i])) wanted = used[i] = true;
    }
    if (wanted && std::ranges::none_of(selection.ignored, matches))
      names[path].push_back(&variable);
  }
  if (!has_root) throw Error("there is no signal in the scope {}", root);
  separate_namesakes(names);
  return names;
}

Shape shape_of(const Header& header, const Parts& parts) {
  Shape shape{header.shapes[parts[0]->signal].type, 0};
  for (const Variable* part : parts) shape.bits += header.shapes[part->signal].bits;
  return shape;
}

std::string describe(Shape shape) {
  constexpr std::array others{"", "a real", "a string", "an event"};
  if (shape.type != Type::bits) return others[static_cast<int>(shape.type)];
  return fmt::format("{} bit{}", shape.bits, shape.bits == 1 ? "" : "s");
}

bool ascends(const Variable* part) { return part->range && part->range->left < part->range->right; }

// The runs of indices that the parts cover: "[7:4][1:0]".
std::string indices_of(Parts parts) {
  if (!sort_as_bus(parts)) return "";
  std::string text = fmt::format("[{}:", highest(parts[0]));
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (highest(parts[i]) + 1 == lowest(parts[i - 1])) continue;
    text += fmt::format("{}][{}:", lowest(parts[i - 1]), highest(parts[i]));
  }
  return text + fmt::format("{}]", lowest(parts.back()));
}

// Whole buses are compared as they are written, however they are numbered. Single bits and parts
// must have the same indices. Returns how the two differ, if they do.
std::string misfit(const std::array<Shape, 2>& shapes, const std::array<Parts, 2>& parts) {
  if (shapes[0] != shapes[1]) return describe(shapes[0]) + " and " + describe(shapes[1]);
  if (parts[0].size() == 1 && parts[1].size() == 1 && shapes[0].bits != 1) return "";
  const std::array indices{indices_of(parts[0]), indices_of(parts[1])};
  if (indices[0].empty() || indices[1].empty() || indices[0] == indices[1]) return "";
  return "bits " + indices[0] + " and " + indices[1];
}

}  // namespace

Pairing pair_up(const std::array<const Header*, 2>& headers, const Selection& selection) {
  std::vector<bool> used(selection.only.size());
  const std::array names{names_in(*headers[0], selection.roots[0], selection, used),
                         names_in(*headers[1], selection.roots[1], selection, used)};
  if (const auto unused = std::find(used.begin(), used.end(), false); unused != used.end()) {
    throw Error("no signal matches '{}'", selection.only[unused - used.begin()]);
  }
  Pairing pairing;
  for (const int side : {0, 1}) {
    for (const auto& [name, parts] : names[side]) {
      if (!names[1 - side].contains(name)) pairing.alone[side].push_back(name);
    }
  }
  std::map<std::array<std::vector<Signal>, 2>, std::size_t> known;
  for (const auto& [name, first] : names[0]) {
    const auto second = names[1].find(name);
    if (second == names[1].end()) continue;
    std::array parts{first, second->second};
    const std::array shapes{shape_of(*headers[0], parts[0]), shape_of(*headers[1], parts[1])};
    if (const std::string how = misfit(shapes, parts); !how.empty()) {
      pairing.misfits.push_back(fmt::format("{}: {}", name, how));
      continue;
    }
    const bool ascending =
        std::ranges::any_of(parts[0], ascends) || std::ranges::any_of(parts[1], ascends);
    Pair pair{.shape = shapes[0]};
    for (const int side : {0, 1}) {
      if (ascending) std::ranges::reverse(parts[side]);
      for (const Variable* part : parts[side]) pair.parts[side].push_back(part->signal);
    }
    const auto [entry, is_new] = known.emplace(pair.parts, pairing.pairs.size());
    if (is_new) pairing.pairs.push_back(std::move(pair));
    pairing.pairs[entry->second].names.push_back(name);
  }
  return pairing;
}

}  // namespace presil::waves
