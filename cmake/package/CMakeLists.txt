# find_package(presil), the manual, and the Debian package.
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/cmake/presilConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
presil_ship_made(cmake/presilConfigVersion.cmake)
presil_ship_files(cmake . presilConfig.cmake models.cmake)
presil_ship_files(examples examples CMakeLists.txt *.cpp)

presil_install_link(bin/presil ${PRESIL_HOME}/bin/presil)
set(manual share/presil/manual)
presil_ship_files(${manual}/docs "${PROJECT_SOURCE_DIR}/docs" *.md *.png *.svg)
foreach(name README.md CHANGELOG.md LICENSE)
  configure_file("${PROJECT_SOURCE_DIR}/${name}" "${PROJECT_BINARY_DIR}/${manual}/${name}" COPYONLY)
  presil_ship_made(${manual}/${name})
endforeach()
presil_install_link(share/doc/presil/manual ${PRESIL_HOME}/${manual})
presil_install_link(share/doc/presil/copyright ${PRESIL_HOME}/${manual}/LICENSE)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The presil project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator that runs accelerator software with no board")
set(CPACK_PACKAGE_DESCRIPTION
    "presil runs unmodified Paddle-Mobile FPGA drivers and Cambricon BANG C kernels
on SystemC models or Verilated RTL, and names their bugs with their source lines.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The programs that presil starts. Its libraries are found by dpkg-shlibdeps.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, lld-19, verilator")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, gdb, libclang-rt-19-dev, libsystemc-dev, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gtkwave, slurm-client")
include(CPack)
