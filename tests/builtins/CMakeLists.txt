# This stays in bin/, since linkBuiltins finds the library relative to the executable.
add_executable(builtin_link_tests link_test.cpp)
target_link_libraries(builtin_link_tests PRIVATE weft_builtin_library GTest::gtest_main)
target_compile_definitions(builtin_link_tests PRIVATE "WEFT_CLANG=\"${WEFT_CLANG}\"")
gtest_discover_tests(builtin_link_tests TEST_PREFIX builtins.)
