#include "traces/waves/compare.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "util/os/error.h"

namespace presil::waves {
namespace {

class Side {
 public:
  Side(Reader& reader, const std::vector<Pair>& pairs, int side)
      : reader(reader), starts_(reader.header().shapes.size() + 2) {
    for (const Pair& pair : pairs) {
      for (const Signal signal : pair.parts[side]) ++starts_[signal + 2];
    }
    for (std::size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    pairs_.resize(starts_.back());
    for (std::uint32_t i = 0; i < pairs.size(); ++i) {
      for (const Signal signal : pairs[i].parts[side]) pairs_[starts_[signal + 1]++] = i;
    }
  }

  [[nodiscard]] Femtoseconds when(std::uint64_t ticks) const {
    return (Femtoseconds{ticks} + reader.header().time_zero) * reader.header().tick_fs;
  }

  [[nodiscard]] std::span<const std::uint32_t> pairs_of(Signal signal) const {
    return {pairs_.data() + starts_[signal], pairs_.data() + starts_[signal + 1]};
  }

  Reader& reader;
  bool stepped = false;  // to the present time

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> pairs_;
};

class Comparer {
 public:
  Comparer(Reader& first, Reader& second, Comparison& result)
      : pairs_(result.pairing.pairs),
        sides_{Side(first, pairs_, 0), Side(second, pairs_, 1)},
        result_(result) {
    for (const Pair& pair : pairs_) {
      const bool plain =
          pair.shape.type == Type::bits && pair.parts[0].size() + pair.parts[1].size() == 2;
      states_.push_back({plain ? first.value(pair.parts[0][0]) : std::string_view(),
                         plain ? second.value(pair.parts[1][0]) : std::string_view()});
    }
  }

  void run() {
    for (;;) {
      std::array<std::optional<Femtoseconds>, 2> next;
      for (const int i : {0, 1}) {
        if (const auto ticks = sides_[i].reader.next_time()) next[i] = sides_[i].when(*ticks);
      }
      if (!next[0] || !next[1]) break;
      now_ = std::min(*next[0], *next[1]);
      ++steps_;
      for (const int i : {0, 1}) sides_[i].stepped = next[i] == now_ && sides_[i].reader.step();
      for (const Side& side : sides_) {
        if (!side.stepped) continue;
        for (const Signal signal : side.reader.changed()) {
          for (const std::uint32_t pair : side.pairs_of(signal)) check(pair);
        }
      }
    }
    for (const int i : {0, 1}) {
      Reader& reader = sides_[i].reader;
      while (reader.step()) {
      }
      result_.ends[i] = sides_[i].when(reader.time());
    }
  }

 private:
  struct State {
    std::string_view first, second;  // the bits of each, if they lie in one piece in both
    std::uint32_t difference = 0;    // its place in the result, from 1
    bool since_start = false;        // it has differed all along
    std::uint64_t step = 0;
  };

  void agree(State& state) {
    if (!std::exchange(state.since_start, false)) return;
    result_.differences[std::exchange(state.difference, 0) - 1].is_initial = true;
  }

  void check(std::uint32_t index) {
    State& state = states_[index];
    if (std::exchange(state.step, steps_) == steps_) return;
    if (!state.first.empty() && state.first == state.second) return agree(state);
    if (state.first.empty() || state.difference == 0) {
      for (const int i : {0, 1}) gather(pairs_[index], i);
      if (values_[0] == values_[1] || differ_only_in_print(pairs_[index])) return agree(state);
    }
    if (state.difference == 0) {
      result_.differences.push_back({index, now_, values_});
      state.difference = result_.differences.size();
      state.since_start = steps_ == 1;
    }
    ++result_.differences[state.difference - 1].count;
  }

  void gather(const Pair& pair, int i) {
    const Side& side = sides_[i];
    values_[i].clear();
    for (const Signal signal : pair.parts[i]) values_[i] += side.reader.value(signal);
    if (pair.shape.type != Type::event) return;
    const bool triggered =
        side.stepped && values_[i] == "1" && side.reader.has_changed(pair.parts[i][0]);
    values_[i] = triggered ? "triggered" : "quiet";
  }

  // VCD gives a real 16 digits, where FST keeps all of it.
  [[nodiscard]] bool differ_only_in_print(const Pair& pair) const {
    const bool mixed = sides_[0].reader.source().is_fst != sides_[1].reader.source().is_fst;
    const auto printed = [&](int i) {
      return fmt::format("{:.16g}", std::strtod(values_[i].c_str(), nullptr));
    };
    const int fst = sides_[0].reader.source().is_fst ? 0 : 1;
    return pair.shape.type == Type::real && mixed && values_[fst] != "nan" &&
           std::strtod(printed(fst).c_str(), nullptr) ==
               std::strtod(values_[1 - fst].c_str(), nullptr);
  }

  const std::vector<Pair>& pairs_;
  std::array<Side, 2> sides_;
  Comparison& result_;
  std::vector<State> states_;
  std::array<std::string, 2> values_;
  Femtoseconds now_ = 0;
  std::uint64_t steps_ = 0;
};

std::string top_scopes(const Header& header) {
  std::set<std::string> names;
  for (std::size_t i = 1; i < header.scopes.size() && names.size() < 4; ++i) {
    if (header.scopes[i].parent == 0) names.insert(header.scopes[i].name);
  }
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text.empty() ? "none" : text;
}

}  // namespace

Comparison compare(Reader& first, Reader& second, const Selection& selection) {
  Comparison result{pair_up({&first.header(), &second.header()}, selection)};
  if (result.pairing.pairs.empty() && result.pairing.misfits.empty()) {
    throw Error("{} and {} have no {}signal in common; their top scopes are {} and {}",
                first.source().name, second.source().name,
                selection.only.empty() && selection.ignored.empty() ? "" : "selected ",
                top_scopes(first.header()), top_scopes(second.header()));
  }
  for (const Reader* reader : {&first, &second}) {
    if (!reader->next_time()) throw Error("{} holds no values", reader->source().name);
  }
  Comparer(first, second, result).run();
  std::ranges::sort(result.differences, {},
                    [](const Difference& d) { return std::tuple(d.is_initial, d.time, d.pair); });
  return result;
}

}  // namespace presil::waves
