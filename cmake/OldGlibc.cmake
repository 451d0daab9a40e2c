# Links everything against the glibc and the C++ library in WEFT_OLD_GLIBC, which scripts/package fetches.
# Headers and LLVM stay the system's, so the packages have the compiler that the tests have run.
set(WEFT_OLD_GLIBC "" CACHE PATH "A conda environment with a sysroot, libgcc and libstdc++ to link against")
add_library(weft_old_glibc STATIC EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/packaging/old_glibc.cpp")
if(NOT WEFT_OLD_GLIBC)
  return()
endif()

file(GLOB sysroot "${WEFT_OLD_GLIBC}/*-conda-linux-gnu/sysroot")
file(GLOB gcc "${WEFT_OLD_GLIBC}/lib/gcc/*-conda-linux-gnu/*")
add_link_options("--sysroot=${sysroot}" "--gcc-install-dir=${gcc}" LINKER:-z,defs)
link_libraries(weft_old_glibc pthread dl rt)
