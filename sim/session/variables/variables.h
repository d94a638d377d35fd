// What `presil run` puts in the environment of each process of the run, besides link::variable.
#pragma once

namespace presil {

inline constexpr const char* session_variable = "PRESIL_SESSION";  // SharedLog::path()
inline constexpr const char* preload_variable = "LD_PRELOAD";
inline constexpr const char* asan_variable = "ASAN_OPTIONS";
inline constexpr const char* asan_setting = "verify_asan_link_order=0";

}  // namespace presil
