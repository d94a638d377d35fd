// Which of a library's files a design needs, judged by the names in their text.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace presil::rtl {

// Those of `sources` that the module `top` or a header mentions, directly or through others, and
// those that declare no module, package or interface. It errs towards keeping a file.
std::vector<std::filesystem::path> files_needed_by(
    const std::string& top, const std::vector<std::filesystem::path>& sources,
    const std::vector<std::filesystem::path>& headers);

}  // namespace presil::rtl
