#pragma once

namespace presil::preload {

// Takes over SIGSEGV. The program keeps its own action for every fault that is not the device's.
void install_trap_handler();

// Undoes a block of SIGSEGV that the process inherited.
void unblock_traps();

}  // namespace presil::preload
