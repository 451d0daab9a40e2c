find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(weft_base STATIC
  cpu_features.cpp
  hash.cpp
  limits.cpp
  cache/cache_folder.cpp
  cache/cache_size.cpp
  cache/sealed_files.cpp
  os/affinity.cpp
  os/cgroups.cpp
  os/command.cpp
  os/file_claim.cpp
  os/exit_gate.cpp
  os/files.cpp
  os/hidden_child.cpp
  os/kept_descriptor.cpp
  os/kept_stream.cpp
  os/loader.cpp
  os/machine.cpp
  os/other_threads.cpp
  os/pages.cpp
  os/private_files.cpp
  os/process.cpp
  os/sampler.cpp
  os/sockets.cpp
  os/supervisor.cpp
  os/sync.cpp
  os/threads.cpp)
target_include_directories(weft_base SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(weft_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
