#include "sim/board/faults/fault_plan.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <random>

#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil::fpga {
namespace {

struct KindOfFault {
  std::string_view name;
  std::uint64_t usual_amount = 0;  // 0 if it takes none
};

constexpr auto kinds = std::to_array<KindOfFault>({{"lost-interrupt"},
                                                   {"late-interrupt", 1000},
                                                   {"bus-error"},
                                                   {"bit-flip"},
                                                   {"slow-memory", 1000},
                                                   {"failed-alloc"},
                                                   {"failed-ioctl"}});
constexpr std::uint64_t largest_amount = 1'000'000;

template <typename T>
bool read_number(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end();
}

// Cuts what follows `mark` off the text, and returns it.
std::optional<std::string_view> cut(std::string_view& text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + mark.size());
  text = text.substr(0, at);
  return rest;
}

}  // namespace

std::string_view name_of(Fault fault) { return kinds.at(static_cast<std::size_t>(fault)).name; }

FaultPlan::Rule FaultPlan::parse(std::string_view text) {
  std::string_view name = text;
  std::optional<std::string_view> when = cut(name, "@");
  const std::optional<std::string_view> amount = cut(name, "=");
  const auto* kind = std::ranges::find(kinds, name, &KindOfFault::name);
  if (kind == kinds.end()) {
    std::vector<std::string> names;
    names.reserve(kinds.size());
    for (const KindOfFault& known : kinds) names.emplace_back(known.name);
    throw Error("--inject {}: there is no fault '{}'; {}", text, name, suggest(name, names));
  }
  Rule rule{static_cast<Fault>(kind - kinds.begin()), kind->usual_amount};
  if (amount && kind->usual_amount == 0) throw Error("--inject {}: {} takes no amount", text, name);
  if (amount && (!read_number(*amount, rule.amount) || rule.amount - 1 >= largest_amount)) {
    throw Error("--inject {}: the amount must be a whole number from 1 to {}", text,
                largest_amount);
  }
  bool valid = when.has_value();
  if (valid && when->ends_with('%')) {
    valid = read_number(when->substr(0, when->size() - 1), rule.chance) && rule.chance > 0 &&
            rule.chance <= 100;
    rule.chance /= 100;
  } else if (valid) {
    const std::optional<std::string_view> last = cut(*when, "..");
    valid = read_number(*when, rule.first) && rule.first > 0;
    if (!last) rule.last = rule.first;
    if (last && !last->empty()) valid &= read_number(*last, rule.last) && rule.last >= rule.first;
  }
  if (!valid) {
    throw Error(
        "--inject {0}: say when, counting from 1, as in {1}@3, {1}@2..5, {1}@2.. or {1}@10%", text,
        name);
  }
  return rule;
}

FaultPlan::FaultPlan(std::string_view text, std::uint64_t seed) : seed_(seed) {
  std::string fault;  // "bit-flip@1,4" is "bit-flip@1,bit-flip@4"
  while (!text.empty()) {
    const std::optional<std::string_view> rest = cut(text, ",");
    const bool goes_on = text.find_first_of("0123456789") == 0;
    rules_.push_back(parse((goes_on ? fault : "") + std::string(text)));
    if (!goes_on) fault = text.substr(0, text.find('@') + 1);
    text = rest.value_or("");
  }
}

std::uint64_t FaultPlan::random(Fault fault, std::uint64_t number, unsigned use) const {
  // The standard fixes this algorithm, so a seed means the same everywhere.
  std::seed_seq sequence{seed_,
                         seed_ >> 32,
                         number,
                         number >> 32,
                         static_cast<std::uint64_t>(fault),
                         std::uint64_t{use}};
  std::array<std::uint32_t, 2> words{};
  sequence.generate(words.begin(), words.end());
  return std::uint64_t{words[0]} << 32 | words[1];
}

std::optional<std::uint64_t> FaultPlan::strikes(Fault fault, std::uint64_t number) const {
  for (const Rule& rule : rules_) {
    if (rule.fault == fault && number >= rule.first && number <= rule.last &&
        std::ldexp(random(fault, number, 0) >> 11, -53) < rule.chance) {
      return rule.amount;
    }
  }
  return std::nullopt;
}

std::vector<Fault> FaultPlan::faults() const {
  std::vector<Fault> faults;
  for (const Rule& rule : rules_) {
    if (std::ranges::find(faults, rule.fault) == faults.end()) faults.push_back(rule.fault);
  }
  return faults;
}

}  // namespace presil::fpga
