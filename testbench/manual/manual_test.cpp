// Every command of the manual runs, in an installation, and prints what its page shows.
#include <regex>

#include "testbench/manual/installation.h"
#include "testbench/manual/page.h"

namespace presil::test {
namespace {
namespace fs = std::filesystem;

std::vector<std::string> pages() {
  std::vector<std::string> pages{"README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(source("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back("docs" / entry.path().filename());
  }
  std::ranges::sort(pages);
  return pages;
}

std::vector<Block> blocks_in(const std::string& page) { return blocks_of(read_file(source(page))); }

bool has_commands(const Block& block) {
  return block.language == "sh" || block.language == "console";
}

std::vector<std::string> pages_with_commands() {
  std::vector<std::string> chosen = pages();
  std::erase_if(chosen, [](auto& it) { return std::ranges::none_of(blocks_in(it), has_commands); });
  return chosen;
}

class Manual : public Installation, public testing::WithParamInterface<std::string> {
 protected:
  // A block that shows one of the examples must be that file.
  void save_file(const Block& block) const {
    if (const std::string example = home + "/examples/" + block.file(); fs::exists(example)) {
      EXPECT_EQ(block.text, read_file(example));
    }
    save(block.file(), block.text);
  }

  // `recipe` builds and runs the bug's file.
  void try_bug(const Block& diff, std::string shown, std::string recipe) const {
    std::smatch name;
    ASSERT_TRUE(std::regex_search(recipe, name, std::regex(R"(bug\.\w+)")));
    const std::string file = name.str();
    if (diff.lead.ends_with("mtp_270`:")) {
      recipe.insert(name.position(), "--bang-mlu-arch=mtp_270 ");
    }
    // The true limit of a kernel's hang takes a minute to reach.
    if (const std::size_t limit = shown.find("50000000000"); limit != std::string::npos) {
      shown.erase(limit + 1, 3);
      must(
          "sed -i 's/^hang_steps = .*/hang_steps = 50000000/' \"$(presil "
          "--home)\"/share/presil/boards/*");
    }
    save(file, diff.without('+'));
    const std::regex address("0x[0-9a-f]{8,}");
    const std::string quiet_recipe = "{\n" + recipe + "} > /dev/null";
    EXPECT_EQ(std::regex_replace(sh(quiet_recipe).out, address, "0x"),
              std::regex_replace(shown, address, "0x"));
    save(file, diff.without('-'));
    EXPECT_EQ(must(quiet_recipe), "") << diff.text;
  }
};

TEST_P(Manual, RunsAsShown) {
  const std::vector<Block> blocks = blocks_in(GetParam());
  std::vector<std::string> commands;
  std::vector<std::optional<std::string>> shown;
  std::string recipe;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    if (std::smatch by; std::regex_match(block.lead, by, std::regex("<!-- Run by (.*) -->"))) {
      EXPECT_THAT(read_file(source(by.str(1))), testing::HasSubstr("commands_of " + GetParam()));
    } else if (block.language == "sh" && block.text.find(" bug.") != std::string::npos) {
      recipe = block.text;
    } else if (block.language == "diff" && !recipe.empty()) {
      try_bug(block, blocks.at(i + 1).text, recipe);
    } else if (has_commands(block)) {
      for (const Step& step : block.steps()) {
        commands.push_back(step.command);
        shown.push_back(block.language == "console" ? std::optional(step.shown) : std::nullopt);
      }
    } else if (!block.file().empty()) {
      save_file(block);
    }
  }
  const std::vector<Output> outputs = shell(commands);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const std::optional<std::string>& text = shown[i];
    EXPECT_TRUE(text ? matches(*text, outputs[i].out) : outputs[i].status == 0)
        << "$ " << commands[i] << "\n"
        << outputs[i] << "--- the page shows\n"
        << text.value_or("");
  }
}

INSTANTIATE_TEST_SUITE_P(Page, Manual, testing::ValuesIn(pages_with_commands()), [](auto& info) {
  return std::regex_replace(fs::path(info.param).stem().string(), std::regex("-"), "_");
});

TEST(Pages, EachBlockNamesItsLanguage) {
  for (const std::string& page : pages()) {
    for (const Block& block : blocks_in(page)) EXPECT_NE(block.language, "") << page;
  }
}

TEST(Pages, EachSourceFileThatTheyNameExists) {
  const std::regex path(R"(`((cmake|host|models|rtl|sim|testbench|traces)/[\w./-]+)`)");
  for (const std::string& page : pages()) {
    const std::string text = read_file(source(page));
    for (std::sregex_iterator it(text.begin(), text.end(), path), end; it != end; ++it) {
      EXPECT_TRUE(fs::exists(source(it->str(1))) || fs::exists(built("neuware/" + it->str(1))))
          << page << ": " << it->str(1);
    }
  }
}

// The name by which a link reaches a heading.
std::string anchors_of(const std::string& page) {
  std::string anchors;
  std::istringstream lines(page);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (std::isalnum(letter) != 0 || letter == '_') anchors += char(std::tolower(letter));
      if (letter == ' ' || letter == '-') anchors += '-';
    }
    anchors += "\n#";
  }
  return "#" + anchors;
}

TEST_F(Installation, EachLinkOfTheManualLeadsSomewhereAndEachPageIsListed) {
  const fs::path manual = prefix + "/share/doc/presil/manual";
  const std::regex link(R"(\]\((?!https:)([^)#]*)(#[^)]*)?\))");
  for (const std::string& page : pages()) {
    const std::string text = read_file(manual / page);
    for (std::sregex_iterator it(text.begin(), text.end(), link), end; it != end; ++it) {
      const fs::path target =
          it->length(1) == 0 ? manual / page : (manual / page).parent_path() / it->str(1);
      EXPECT_TRUE(fs::exists(target) &&
                  (it->length(2) == 0 ||
                   anchors_of(read_file(target)).find(it->str(2) + "\n") != std::string::npos))
          << page << ": " << it->str();
    }
    if (page == "README.md") continue;
    EXPECT_THAT(read_file(manual / "README.md"), testing::HasSubstr("(" + page + ")"));
  }
}

TEST(ShownOutput, OnlyDotsAreWild) {
  EXPECT_TRUE(matches("a [1] *\\\n...z\n", "a [1] *\\\nb\nxz\n"));
  EXPECT_FALSE(matches("a*\n", "ab\n"));
  EXPECT_FALSE(matches("a...c\n", "abd\n"));
}

}  // namespace
}  // namespace presil::test
