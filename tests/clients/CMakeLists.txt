include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")

weft_add_client_test(clients.clinfo "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/clinfo_test.py")
weft_add_client_test(clients.pyopencl "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/pyopencl_test.py")
weft_add_client_test(clients.process "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/process_test.py")
weft_add_client_test(clients.limits "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/limits_test.py")
set_tests_properties(clients.limits PROPERTIES ENVIRONMENT "WEFTC=$<TARGET_FILE:weftc>")
weft_add_client_test(clients.deferring "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/deferring_test.py")
weft_add_client_test(clients.faults "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/faults_test.py")
weft_add_client_test(clients.stored_images "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/stored_images_test.py"
  "$<TARGET_FILE:weftc>" "$<TARGET_FILE:weft>")
weft_add_client_test(clients.tools "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/tools_test.py")
set_tests_properties(clients.tools PROPERTIES ENVIRONMENT "WEFTC=$<TARGET_FILE:weftc>")
weft_add_client_test(clients.bench_suite "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/bench/compare"
  "weft=${PROJECT_BINARY_DIR}/vendors" --rounds 1 --seed 1)
weft_add_client_test(clients.moved_installation "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/installation_test.py"
  "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "$<TARGET_FILE:bem_sphere>")

weft_add_client_test(clients.memory_setting clinfo --raw --prop CL_DEVICE_GLOBAL_MEM_SIZE)
set_tests_properties(clients.memory_setting PROPERTIES
  ENVIRONMENT WEFT_MEMORY_MIB=300 PASS_REGULAR_EXPRESSION " 314572800")

foreach(suite idioms rows)
  weft_add_client_test(clients.bench_${suite} "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/bench/compare"
    "weft=${PROJECT_BINARY_DIR}/vendors" --suite "${PROJECT_SOURCE_DIR}/bench/${suite}" --rounds 1 --seed 1)
endforeach()
weft_add_client_test(clients.bench_checked "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/bench/compare"
  "weft=${PROJECT_BINARY_DIR}/vendors" --suite "${PROJECT_SOURCE_DIR}/bench/small" --kernels-only --rounds 1 --seed 1)
set_tests_properties(clients.bench_checked PROPERTIES ENVIRONMENT WEFT_CHECK=1)
weft_add_client_test(clients.bench_tuning "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/bench/compare"
  "weft=${PROJECT_BINARY_DIR}/vendors" --suite "${PROJECT_SOURCE_DIR}/bench/tuning" --rounds 1 --seed 1)
weft_add_client_test(clients.report "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/report_test.py" "$<TARGET_FILE:weftc>")
weft_add_client_test(clients.bench_fpga "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/bench/fpga"
  "weft=${PROJECT_BINARY_DIR}/vendors" --side 16)
weft_add_client_test(clients.cmake_package "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/cmake_package_test.py"
  "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}")
if(TARGET bem_mpi)
  weft_add_client_test(clients.cluster "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/cluster_test.py"
    "${PROJECT_BINARY_DIR}")
endif()
weft_add_client_test(clients.file_names "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/file_names_test.py"
  "$<TARGET_FILE:weftc>")
weft_add_client_test(clients.layers "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py")
foreach(name IN ITEMS capture compare profile)
  weft_add_client_test(clients.${name} "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py")
  set_tests_properties(clients.${name} PROPERTIES ENVIRONMENT "WEFT=$<TARGET_FILE:weft_tool>")
endforeach()
weft_add_client_test(clients.tuning "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/tuning_test.py")
set_tests_properties(clients.tuning PROPERTIES ENVIRONMENT "WEFTC=$<TARGET_FILE:weftc>")
