# The interface between the two halves, for the simulator's side to include.
add_library(bridge INTERFACE)
target_include_directories(bridge INTERFACE
                           "$<TARGET_PROPERTY:presil_preload,INTERFACE_INCLUDE_DIRECTORIES>")

presil_library(program_kind SOURCES program_kind.cpp)

# Loaded into every process of a run, so it needs the C library and nothing else.
presil_library(presil_preload MODULE
  SOURCES hooks_exec.cpp hooks_io.cpp hooks_memory.cpp hooks_open.cpp hooks_signal.cpp
          hooks_sleep.cpp link.cpp nodes.cpp stack_switch.S
  PRIVATE program_kind)
target_include_directories(presil_preload PRIVATE "$<TARGET_PROPERTY:findings,INCLUDE_DIRECTORIES>")
foreach(target presil_preload program_kind)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -ftls-model=initial-exec)
endforeach()
target_link_options(presil_preload PRIVATE -nostdlib++ -Wl,-z,defs -Wl,-z,now -Wl,-Bsymbolic)
