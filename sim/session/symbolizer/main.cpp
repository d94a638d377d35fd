// Finds functions and source lines for sim/session/symbolizer.h. It is a process of its own, so
// that no program's debug information can crash presil or fill the memory of a user's process.
//
// Each field ends with a zero byte. A question is a module's path and an offset. Its answer is a
// function, a file and a line for each frame, innermost first, and then a line end and a zero.
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <iostream>
#include <string>

int main() {
  llvm::symbolize::LLVMSymbolizer symbolizer;
  const auto known = [](const std::string& name) {
    return (name == llvm::DILineInfo::BadString ? "" : name) + '\0';
  };
  for (std::string module, offset;
       std::getline(std::cin, module, '\0') && std::getline(std::cin, offset, '\0');) {
    llvm::Expected<llvm::DIInliningInfo> frames =
        symbolizer.symbolizeInlinedCode(module, {std::strtoull(offset.c_str(), nullptr, 10)});
    for (std::uint32_t i = 0; frames && i < frames->getNumberOfFrames(); ++i) {
      const llvm::DILineInfo& frame = frames->getFrame(i);
      std::cout << known(frame.FunctionName) << known(frame.FileName) << frame.Line << '\0';
    }
    llvm::consumeError(frames.takeError());
    std::cout << '\n' << '\0' << std::flush;
  }
}
