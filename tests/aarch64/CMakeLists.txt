# Cross-builds the runtime and its tests, and runs them under qemu-user on code from this build's weftc.
include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
set(emulate "${PROJECT_SOURCE_DIR}/scripts/emulate-aarch64")
set(cross "${PROJECT_SOURCE_DIR}/build-aarch64")

add_test(NAME aarch64.build COMMAND "${PROJECT_SOURCE_DIR}/scripts/build-aarch64")
set_tests_properties(aarch64.build PROPERTIES FIXTURES_SETUP aarch64 PROCESSORS 2)

# The first has no `half` arithmetic and the second has.
set(cpus cortex-a53 neoverse-n1)
set(seed_ranges 0..20 20..40)
foreach(cpu seeds IN ZIP_LISTS cpus seed_ranges)
  # qemu-user 7.2 aborts when the child of a process with threads starts one of its own.
  weft_add_client_test(aarch64.${cpu}.kernels "${emulate}" ${cpu} "${cross}/tests/runtime/runtime_tests"
    --gtest_filter=-LaunchTest.AForkedChildBuildsAndLaunches)
  set_tests_properties(aarch64.${cpu}.kernels PROPERTIES
    ENVIRONMENT "WEFT_COMPILER=$<TARGET_FILE:weftc>;WEFT_BUILD_OPTIONS=--target=aarch64:${cpu}")
  weft_add_client_test(aarch64.${cpu}.generator "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/tests/generator/fuzz"
    run ${seeds} --jobs 1 "--compiler='$<TARGET_FILE:weftc>' --target=aarch64:${cpu}"
    "--launcher='${emulate}' ${cpu} '${cross}/tests/generator/launch_image'")
  set_tests_properties(aarch64.${cpu}.kernels aarch64.${cpu}.generator PROPERTIES
    FIXTURES_REQUIRED aarch64 TIMEOUT 300)
endforeach()

weft_add_client_test(aarch64.images "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/images_test.py"
  "$<TARGET_FILE:weftc>")
set_tests_properties(aarch64.images PROPERTIES FIXTURES_REQUIRED aarch64)
