// The phrases that findings share.
#pragma once

#include <string>

#include "models/mlu/core/memory.h"
#include "models/mlu/core/observer.h"

namespace presil::mlu {

// "__bang_add", or "a plain access" for null
std::string_view builtin_name(const Builtin* builtin);

// "__bang_add reads 400 bytes (its second source)"
std::string describe_access(const Access& access, const Builtin* builtin);

// "at offset 16, ending 4 bytes past", of a region that leaves those bytes
std::string excess(const Region& region, std::int64_t begin, std::int64_t bytes);

// "'tile' (400 bytes of NRAM)"
std::string name_of(const Object& object);

// "bytes 16..31 of 'tile' (400 bytes of NRAM)"
std::string bytes_of(const Object& object, std::uintptr_t begin, std::uintptr_t end);

// The same text for all findings about one variable or buffer; see Finding::causes.
std::string cause_of(const Object& object);

// Adds where a buffer was allocated and freed.
void add_lifetime(Finding& finding, const Object& object);

}  // namespace presil::mlu
