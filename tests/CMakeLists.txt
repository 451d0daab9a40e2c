find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(image)
add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(builtins)
add_subdirectory(lit)
add_subdirectory(generator)
