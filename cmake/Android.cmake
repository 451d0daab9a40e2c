# What a build for Android needs besides the NDK: the files that `scripts/fetch-aarch64 --android` unpacks,
# and SLEEF.
set(WEFT_SLEEF_SOURCE "" CACHE PATH "The source of SLEEF 3.5.1")
include_directories(SYSTEM "${PROJECT_BINARY_DIR}/libraries/usr/include/aarch64-linux-gnu")
list(APPEND CMAKE_LIBRARY_PATH /usr/lib/aarch64-linux-gnu)
# Boost 1.74 uses `std::result_of`, which libc++ leaves out of C++20.
add_compile_definitions(_LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS)

# Pages may have 16 KiB, for which NDKs before r28 do not align.
set(page_size -Wl,-z,max-page-size=16384)
add_link_options(${page_size})

# SLEEF generates some of its sources with tools that must run on this machine.
include(ExternalProject)
set(sleef_options -DBUILD_DFT=OFF -DBUILD_GNUABI_LIBS=OFF -DBUILD_TESTS=OFF -DCMAKE_BUILD_TYPE=Release
  -DCMAKE_POLICY_VERSION_MINIMUM=3.5 --no-warn-unused-cli --log-level=WARNING)
ExternalProject_Add(sleef_tools
  SOURCE_DIR "${WEFT_SLEEF_SOURCE}" BINARY_DIR sleef-tools CMAKE_ARGS ${sleef_options} INSTALL_COMMAND ""
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target mkalias mkdisp mkrename)
ExternalProject_Add(sleef DEPENDS sleef_tools
  SOURCE_DIR "${WEFT_SLEEF_SOURCE}" BINARY_DIR sleef
  CMAKE_ARGS ${sleef_options} "-DNATIVE_BUILD_DIR=${PROJECT_BINARY_DIR}/sleef-tools"
    "-DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}" -DANDROID_ABI=${ANDROID_ABI}
    -DANDROID_PLATFORM=${ANDROID_PLATFORM} -DCMAKE_SHARED_LINKER_FLAGS=${page_size}
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target sleef
  INSTALL_COMMAND "${CMAKE_COMMAND}" -E copy lib/libsleef.so "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libsleef.so")
install(FILES "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libsleef.so" DESTINATION lib)
