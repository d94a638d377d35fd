// The first line of a recorded scenario: its kind, and key=value settings.
#pragma once

#include <map>
#include <sstream>
#include <string>
#include <vector>

class Scenario {
 public:
  explicit Scenario(const std::string& line) {
    std::istringstream words(line);
    words >> kind >> kind;
    for (std::string word; words >> word;) {
      values_[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    std::istringstream shape(text("dims"));
    for (std::string dim; std::getline(shape, dim, 'x');) dims.push_back(std::stol(dim));
  }

  [[nodiscard]] std::string text(const std::string& key) const {
    return values_.contains(key) ? values_.at(key) : "0";
  }
  [[nodiscard]] long number(const std::string& key) const {
    return std::stol(text(key), nullptr, 0);
  }
  [[nodiscard]] long dim(size_t i) const { return i < dims.size() ? dims[i] : 1; }

  [[nodiscard]] long dense() const { return dim(0) * dim(1) * dim(2) * dim(3); }
  [[nodiscard]] long padded(long alignment) const {
    return dim(0) * dim(2) * ((dim(1) * dim(3) + alignment - 1) / alignment * alignment);
  }
  [[nodiscard]] long bytes_of(const std::string& key) const {
    return text(key) == "fp32" ? 4 : text(key) == "fp16" ? 2 : 1;
  }

  std::string kind;
  std::vector<int64_t> dims;

 private:
  std::map<std::string, std::string> values_;
};
