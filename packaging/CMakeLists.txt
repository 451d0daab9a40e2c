# What an installation has besides its programs, and what makes it a .deb or a wheel.
include(CMakePackageConfigHelpers)
set(package_folder "${PROJECT_BINARY_DIR}/lib/cmake/Weft")
configure_file(WeftConfig.cmake "${package_folder}/WeftConfig.cmake" COPYONLY)
write_basic_package_version_file("${package_folder}/WeftConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY "${package_folder}" DESTINATION lib/cmake)

set(doc_folder share/doc/weft)
install(FILES ../LICENSE ../README.md DESTINATION ${doc_folder})
install(DIRECTORY ../docs ../examples DESTINATION ${doc_folder}
  PATTERN __pycache__ EXCLUDE REGEX "/examples/CMakeLists.txt$" EXCLUDE)
install(FILES ../bench/README.md DESTINATION ${doc_folder}/bench)
include(Licences.cmake)

# Loaders want an absolute path, which is known only at installation. Nothing else names the prefix.
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  set(icd "${prefix}/etc/OpenCL/vendors/weft.icd")
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  file(WRITE "$ENV{DESTDIR}${icd}" "${prefix}/lib/$<TARGET_FILE_NAME:weft>\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]] COMPONENT icd)

if(NOT WEFT_SELF_CONTAINED)
  return()
endif()

find_library(SLEEF_LIBRARY sleef REQUIRED)
file(REAL_PATH "${SLEEF_LIBRARY}" sleef)
install(FILES "${sleef}" DESTINATION lib/weft RENAME libsleef.so.3)
set_target_properties(weft PROPERTIES INSTALL_RPATH "$ORIGIN/weft")

if(SKBUILD)
  # The loader in PyOpenCL's wheel reads the .icd files beside it, and $ORIGIN is that folder.
  file(CONFIGURE OUTPUT weft.icd CONTENT "$ORIGIN/../../weft_opencl/lib/libweft.so\n" @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/weft.icd" DESTINATION "${SKBUILD_PLATLIB_DIR}/pyopencl/.libs"
    COMPONENT pyopencl EXCLUDE_FROM_ALL)
endif()

# The .deb is self-contained too, since Debian 12's main suite has no LLVM 22.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft-opencl)
set(CPACK_PACKAGE_CONTACT "The Weft maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL 3.1 compiler and runtime for CPUs and NVIDIA GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Weft runs work-items in the lanes of SIMD registers. This package has the
driver for the ICD loader, an emulator for Intel's FPGA dialect, and weftc,
which compiles kernels ahead of time and explains what became of them.")
set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/weft)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/DebianLayout.cmake")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
# dpkg-shlibdeps cannot see what is loaded at run time, and takes all of libpthread to need glibc 2.34.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgcc-s1, ocl-icd-libopencl1 | libopencl1")
if(WEFT_OLD_GLIBC)
  string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), ")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
# apt takes the first that the distribution has.
set(translators 22 21 20 19 18 17 16 15)
list(JOIN translators " | llvm-spirv-" translators)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libhwloc15, llvm-spirv-${translators}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, ocl-icd-opencl-dev")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_BINARY_DIR}/conffiles")
file(CONFIGURE OUTPUT conffiles CONTENT "/etc/OpenCL/vendors/weft.icd\n")
include(CPack)
