// The scalar members of a type, and the padding between them.
#pragma once

#include <llvm/IR/Module.h>

#include <optional>
#include <set>
#include <vector>

namespace presil::cc {

struct Member {
  std::uint64_t offset;
  llvm::Type* type;
};

class Members {
 public:
  // Reads the code as clang made it.
  explicit Members(llvm::Module& module);

  // In the order of their offsets, or nothing if there are too many to take one by one.
  [[nodiscard]] std::optional<std::vector<Member>> of(llvm::Type* type) const;

  // The list for presil_mlu_padding, or null if there is no padding. An array member counts as
  // having none.
  [[nodiscard]] llvm::Constant* padding_of(llvm::StructType* type) const;
  // The same for the bytes that these members leave free.
  [[nodiscard]] llvm::Constant* padding_between(const std::vector<Member>& members,
                                                std::uint64_t bytes) const;

 private:
  [[nodiscard]] bool is_padding(llvm::StructType* type, unsigned field) const;
  // With `whole_arrays` an array is one member. Returns false once there are too many.
  bool collect(const Member& whole, bool whole_arrays, std::vector<Member>& members) const;

  llvm::Module& module_;
  std::set<std::pair<const llvm::Type*, unsigned>> named_fields_;
};

}  // namespace presil::cc
