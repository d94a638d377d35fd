# The reference sources, compiled unchanged, replace the runtime's own at link time.
set(reference_dir "${PRESIL_CONFORMANCE_DIR}/reference")
set(reference_v1 t_malloc feed_kernel)
set(reference_v2 t_malloc feed_kernel elementwise_add_kernel)
set(reference_kd t_malloc feed_kernel)
set(reference_cpu t_malloc)

presil_library(fake_device OBJECT SOURCES fake_device.cpp USES fmt::fmt sim_client_x86_64)
target_link_options(fake_device INTERFACE
                    -Wl,--wrap=open,--wrap=close,--wrap=mmap64,--wrap=munmap,--wrap=ioctl)

foreach(board v1 v2 v2-int8 kd cpu)
  set(runtime paddle_mobile_${board})
  set(tests tensor_test.cpp)
  set(launcher)
  if(NOT board STREQUAL cpu)
    list(APPEND tests driver_test.cpp kernels_test.cpp layer_refusals_test.cpp layers_test.cpp
                      weights_test.cpp)
    set(launcher presil run --board ${board} --)
    presil_library(player_steps_${board} OBJECT SOURCES player.cpp USES ${runtime} fmt::fmt)
    target_compile_definitions(player_steps_${board} PRIVATE BOARD="${board}")
    target_compile_options(player_steps_${board} PRIVATE -O0)
    presil_program(layer_traffic_${board} tests SOURCES layer_traffic_test.cpp
                   USES ${runtime} fake_device GTest::gmock GTest::gtest_main)
    target_compile_definitions(layer_traffic_${board} PRIVATE BOARD="${board}")
    target_compile_options(layer_traffic_${board} PRIVATE -O0)
    add_test(NAME layer_traffic_${board} COMMAND layer_traffic_${board})
  endif()
  presil_library(runtime_tests_${board} OBJECT SOURCES ${tests} USES ${runtime} GTest::gmock)
  target_compile_definitions(runtime_tests_${board} PRIVATE BOARD="${board}")
  target_compile_options(runtime_tests_${board} PRIVATE -O0)

  foreach(kind own reference)
    set(name runtime_${board}_${kind})
    set(replacements)
    if(kind STREQUAL reference AND NOT reference_${board})
      continue()
    elseif(kind STREQUAL reference AND NOT EXISTS "${reference_dir}")
      add_test(NAME ${name} COMMAND echo "no reference sources")
      set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no reference")
      continue()
    elseif(kind STREQUAL reference)
      list(TRANSFORM reference_${board} REPLACE ".+" "${reference_dir}/\\0.cpp" OUTPUT_VARIABLE files)
      set(replacements reference_sources_${board})
      add_library(${replacements} OBJECT ${files})
      target_link_libraries(${replacements} PUBLIC ${runtime})
      target_compile_definitions(${replacements} PRIVATE ELEMENTWISEADD_OP)
    endif()
    presil_program(${name} tests USES runtime_tests_${board} ${replacements} GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:${name}>)
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "presil: (error|warning)")
    if(launcher)
      add_dependencies(${name} presil)
      presil_program(player_${board}_${kind} tests
                     USES player_steps_${board} ${replacements} fake_device)
      list(APPEND players player_${board}_${kind})
    endif()
  endforeach()
endforeach()

foreach(board v1 v2-int8 kd)
  presil_program(survivor_${board} tests SOURCES survivor.cpp USES paddle_mobile_${board})
  list(APPEND survivors survivor_${board})
endforeach()

presil_test(fpga_host_test
  SOURCES defects.cpp half_test.cpp injection_test.cpp network_test.cpp traffic_test.cpp
  USES paddle_mobile_cpu
  NEEDS presil residual_network ${players} ${survivors})
