include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")

weft_add_client_test(generator.fixed_seeds
  "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/fuzz" run 0..120 --jobs 1)
weft_add_client_test(generator.self_test
  "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/self_test.py")
