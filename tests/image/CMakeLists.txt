add_executable(image_tests host_test.cpp protocol_test.cpp serialise_test.cpp)
target_link_libraries(image_tests PRIVATE weft_image GTest::gtest_main)
set_target_properties(image_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
gtest_discover_tests(image_tests TEST_PREFIX image.)
