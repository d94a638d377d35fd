// A board's TOML file.
#pragma once

#include <string>

#include "util/toml/toml_table.h"

namespace presil {

struct BoardSource {
  std::string path;
  std::string text;
};

// Every board has the top-level keys name and family, and may have a description.
class BoardFile : public TomlTable {
 public:
  explicit BoardFile(const BoardSource& source)
      : TomlTable(source.path, source.text, "`presil boards NAME` prints a whole board to copy") {
    if (family_.empty()) reject("family", "cannot be empty");
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& family() const { return family_; }
  [[nodiscard]] const std::string& description() const { return description_; }

 private:
  std::string name_ = text("name");
  std::string family_ = text("family");
  std::string description_ = has("description") ? text("description") : "";
};

}  // namespace presil
