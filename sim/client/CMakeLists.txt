presil_library(sim_client_program_kind SOURCES program_kind.cpp)

# Loaded into every process of a run. It works inside signal handlers, so it calls no allocator and
# throws nothing, and it does without the C++ library, of which the program may have its own.
presil_library(presil_preload MODULE
  SOURCES actions.cpp bytes_used.cpp connection.cpp entry.cpp environment.cpp mailbox.cpp
          no_cxx_library.cpp node_waits.cpp nodes.cpp redirect.cpp signals.cpp stack_cache.cpp
          traps.cpp
          hooks/epoll.cpp hooks/exec.cpp hooks/folders.cpp hooks/io.cpp hooks/memory.cpp
          hooks/open.cpp hooks/poll.cpp hooks/signal.cpp
          hooks/signal_masks.cpp hooks/sleep.cpp hooks/status.cpp hooks/syscall.cpp
  PRIVATE sim_board_link sim_client_program_kind sim_session_variables util_native
          sim_client_x86_64)
target_include_directories(presil_preload PRIVATE "$<TARGET_PROPERTY:models_base_findings,INCLUDE_DIRECTORIES>")
foreach(target presil_preload sim_client_program_kind)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -ftls-model=initial-exec)
endforeach()
target_link_options(presil_preload PRIVATE -nostdlib++ -Wl,-z,defs -Wl,-z,now -Wl,-Bsymbolic)
# Or `break copy` in gdb would stop in the client's inlined std::copy too.
target_link_options(presil_preload PRIVATE -Wl,--strip-debug)
