#include "util/toml/toml_table.h"

#include <toml++/toml.h>

#include <algorithm>
#include <bit>
#include <sstream>
#include <utility>

#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil {
namespace {

// toml++ recurses for each part of a dotted key, with no limit of its own. Keys nest across lines
// only inside braces.
void limit_depth(const std::string& path, std::string_view text) {
  constexpr int max_dots = 2000;
  int dots = 0;
  int braces = 0;
  for (const char letter : text) {
    if (letter == '{' || letter == '}') braces = std::max(0, braces + (letter == '{' ? 1 : -1));
    if (letter == '\n' && braces == 0) dots = 0;
    if (letter == '.' && ++dots > max_dots) {
      throw Error("{} has a line or an inline table with more than {} dots", path, max_dots);
    }
  }
}

std::vector<const toml::node*> members_of(const toml::node* node) {
  if (node == nullptr) return {};
  if (!node->is_array()) return {node};
  std::vector<const toml::node*> members;
  for (const toml::node& member : *node->as_array()) members.push_back(&member);
  return members;
}

}  // namespace

struct TomlTable::Impl {
  struct File {
    std::string path, advice;
    toml::table root;
  };
  std::shared_ptr<const File> file;
  const toml::table* table;
  std::vector<std::string> known;
  std::vector<std::string> missing;

  const toml::node* find(std::string_view key) {
    if (std::ranges::find(known, key) == known.end()) known.emplace_back(key);
    return table->at_path(key).node();
  }

  const toml::node* require(std::string_view key) {
    const toml::node* node = find(key);
    if (node == nullptr) missing.emplace_back(key);
    return node;
  }

  void refuse_unknown(const toml::table& inside, const std::string& prefix) const {
    for (const auto& [leaf, node] : inside) {
      const std::string key = prefix + std::string(leaf.str());
      const auto is_below = [&](const std::string& it) { return it.starts_with(key + "."); };
      if (node.is_table() && !node.as_table()->empty()) {
        refuse_unknown(*node.as_table(), key + ".");
        continue;
      }
      if (std::ranges::find(known, key) != known.end()) continue;
      if (std::ranges::none_of(known, is_below)) {
        throw Error("{}:{}: unknown key '{}'; {}", file->path, leaf.source().begin.line, key,
                    suggest(key, known));
      }
      if (!node.is_table()) throw problem(node, key, fmt::format("must be one table: [{}]", key));
    }
  }

  [[nodiscard]] std::string where() const {
    if (table == &file->root) return file->path;
    return fmt::format("{}:{}", file->path, table->source().begin.line);
  }

  [[nodiscard]] Error lacks(std::string_view key) const {
    return Error("{}: the key '{}' is missing{}{}", where(), key, file->advice.empty() ? "" : "; ",
                 file->advice);
  }

  [[nodiscard]] Error problem(const toml::node& node, std::string_view key,
                              std::string_view what) const {
    return Error("{}:{}: {} {}", file->path, node.source().begin.line, key, what);
  }

  [[nodiscard]] std::string text(const toml::node& node, std::string_view key) const {
    if (!node.is_string()) throw problem(node, key, "must be text in quotes");
    const std::string& value = node.as_string()->get();
    if (value.find('\0') != std::string::npos) throw problem(node, key, "cannot hold a NUL");
    return value;
  }

  [[nodiscard]] std::uint64_t integer(const toml::node& node, std::string_view key,
                                      std::uint64_t min, std::uint64_t max) const {
    const auto value = node.is_number() ? node.value<std::int64_t>() : std::nullopt;
    if (!value || std::cmp_less(*value, min) || std::cmp_greater(*value, max)) {
      throw problem(node, key,
                    fmt::format("must be a whole number from {} to {}{}", min, max,
                                node.is_array() ? ", and not a list" : ", without quotes"));
    }
    return *value;
  }
};

TomlTable::TomlTable(const std::string& path, std::string_view text, std::string advice) try {
  limit_depth(path, text);
  auto file = std::make_shared<const Impl::File>(
      Impl::File{path, std::move(advice), toml::parse(text, path)});
  impl_ = std::make_unique<Impl>(Impl{file, &file->root});
} catch (const toml::parse_error& error) {
  throw Error("{}:{}: not valid TOML (UTF-8): {}", path, error.source().begin.line,
              error.description());
}

TomlTable::TomlTable(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
TomlTable::TomlTable(TomlTable&&) noexcept = default;
TomlTable::~TomlTable() = default;

std::string TomlTable::text(std::string_view key) {
  const toml::node* node = impl_->require(key);
  return node != nullptr ? impl_->text(*node, key) : "";
}

bool TomlTable::flag(std::string_view key) {
  const toml::node* node = impl_->require(key);
  if (node != nullptr && !node->is_boolean()) reject(key, "must be true or false, without quotes");
  return node != nullptr && node->as_boolean()->get();
}

std::uint64_t TomlTable::integer(std::string_view key, std::uint64_t min, std::uint64_t max) {
  const toml::node* node = impl_->require(key);
  return node != nullptr ? impl_->integer(*node, key, min, max) : min;
}

std::uint64_t TomlTable::power_of_two(std::string_view key, std::uint64_t min, std::uint64_t max) {
  const std::uint64_t value = integer(key, min, max);
  if (!std::has_single_bit(value)) {
    reject(key, fmt::format("must be a power of two from {} to {}", min, max));
  }
  return value;
}

double TomlTable::number(std::string_view key, double min, double max) {
  const toml::node* node = impl_->require(key);
  if (node == nullptr) return min;
  const auto value = node->is_number() ? node->value<double>() : std::nullopt;
  if (!value || !(*value >= min && *value <= max)) {
    reject(key, fmt::format("must be a number from {} to {}, without quotes", min, max));
  }
  return *value;
}

std::size_t TomlTable::choice(std::string_view key, const std::vector<std::string>& names) {
  const std::string value = text(key);
  if (!has(key)) return 0;
  const auto found = std::ranges::find(names, value);
  if (found == names.end()) {
    reject(key, fmt::format("cannot be '{}'; {}", value, suggest(value, names)));
  }
  return found - names.begin();
}

std::vector<std::string> TomlTable::texts(std::string_view key) {
  std::vector<std::string> values;
  for (const toml::node* node : members_of(impl_->require(key))) {
    values.push_back(impl_->text(*node, key));
  }
  return values;
}

std::vector<std::uint64_t> TomlTable::integers(std::string_view key, std::uint64_t min,
                                               std::uint64_t max) {
  std::vector<std::uint64_t> values;
  for (const toml::node* node : members_of(impl_->require(key))) {
    values.push_back(impl_->integer(*node, key, min, max));
  }
  return values;
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) {
  const toml::node* list = impl_->find(key);
  std::vector<TomlTable> found;
  for (const toml::node* node : members_of(list)) {
    if (!list->is_array() || !node->is_table()) {
      reject(key, fmt::format("must be written as [[{}]], with two brackets", key));
    }
    found.push_back(TomlTable(std::make_unique<Impl>(Impl{impl_->file, node->as_table()})));
  }
  return found;
}

bool TomlTable::has(std::string_view key) { return impl_->find(key) != nullptr; }

bool TomlTable::has_text(std::string_view key) { return has(key) && impl_->find(key)->is_string(); }

void TomlTable::finish() const {
  impl_->refuse_unknown(*impl_->table, "");
  if (!impl_->missing.empty()) throw impl_->lacks(impl_->missing.front());
}

void TomlTable::reject(std::string_view key, std::string_view problem) const {
  const toml::node* node = impl_->table->at_path(key).node();
  throw node != nullptr ? impl_->problem(*node, key, problem) : impl_->lacks(key);
}

std::string TomlTable::where() const { return impl_->where(); }

std::string toml_text(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace presil
