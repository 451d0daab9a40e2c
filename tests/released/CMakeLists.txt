include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")

weft_add_client_test(released.files "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/released_test.py"
  "$<TARGET_FILE:weftc>")
