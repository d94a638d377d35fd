// The user's folder of built designs.
#pragma once

#include <filesystem>
#include <string>

namespace presil::rtl {

// Empty if there is none that we can write to.
std::filesystem::path cache_folder();
// Throws Error instead.
std::filesystem::path required_cache_folder();

std::size_t digest_of(const std::string& text);

// The sources that are compiled with each design, and their text.
std::filesystem::path glue_folder();
std::string identity_of_glue();

}  // namespace presil::rtl
