presil_name_sources_relative()

# One static library for each board. Memory and each kernel have an object of their own, so a
# program that brings its own version of one replaces it.
function(presil_fpga_runtime board)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEFINES;SOURCES")
  set(target paddle_mobile_${board})
  list(TRANSFORM arg_SOURCES PREPEND src/)
  presil_library(${target} SOURCES src/half.cpp src/lod_tensor.cpp src/t_malloc.cpp ${arg_SOURCES})
  target_include_directories(${target} PUBLIC include)
  target_compile_definitions(${target} PUBLIC ${arg_DEFINES})
  presil_ship_target(${target} lib)
  string(CONFIGURE [[
add_library(presil::@target@ STATIC IMPORTED)
set_target_properties(presil::@target@ PROPERTIES
  IMPORTED_LOCATION "${presil_HOME}/lib/lib@target@.a" IMPORTED_LINK_INTERFACE_LANGUAGES CXX
  INTERFACE_INCLUDE_DIRECTORIES "${presil_HOME}/include" INTERFACE_COMPILE_FEATURES cxx_std_11
  INTERFACE_COMPILE_DEFINITIONS "@arg_DEFINES@")
]] import @ONLY)
  set(imports "${imports}${import}" PARENT_SCOPE)
endfunction()

set(driver add.cpp commands.cpp device.cpp elementwise_add_kernel.cpp
           elementwise_add_relu_kernel.cpp feed_kernel.cpp join.cpp layer_args.cpp
           layer_commands.cpp layout.cpp operands.cpp weights.cpp)
set(by_registers ${driver} handshake.cpp registers.cpp settings.cpp tiling.cpp)
presil_fpga_runtime(v1 SOURCES ${by_registers} layer_registers.cpp
                    DEFINES PADDLE_MOBILE_FPGA PADDLE_MOBILE_FPGA_V1)
presil_fpga_runtime(v2 SOURCES ${by_registers} layer_registers.cpp
                    DEFINES PADDLE_MOBILE_FPGA PADDLE_MOBILE_FPGA_V2)
presil_fpga_runtime(v2-int8 SOURCES ${by_registers} layer_registers_int8.cpp
                    DEFINES PADDLE_MOBILE_FPGA PADDLE_MOBILE_FPGA_V2 PADDLE_MOBILE_FPGA_INT8)
presil_fpga_runtime(kd SOURCES ${driver} ioctls.cpp layer_ioctls.cpp DEFINES PADDLE_MOBILE_FPGA_KD)
presil_fpga_runtime(cpu)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/cmake/runtimes.cmake" CONTENT "${imports}")
presil_ship_made(cmake/runtimes.cmake)
presil_ship_files(include include *.h)
presil_ship_files(share/presil/host/fpga/src src *.cpp *.h)
presil_ship_link(share/presil/host/fpga/include include)
presil_ship_files(examples examples *.c *.cpp *.h)

presil_program(bare_bypass examples SOURCES examples/bare_bypass.c)
foreach(example residual_add residual_network missing_flush)
  presil_program(${example} examples SOURCES examples/${example}.cpp USES paddle_mobile_v1)
  target_compile_options(${example} PRIVATE -g)
endforeach()
