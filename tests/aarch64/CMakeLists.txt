# Cross-builds the runtime and its tests, and runs them under qemu-user on code from this build's weftc.
include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
set(emulate "${PROJECT_SOURCE_DIR}/scripts/emulate-aarch64")
set(cross "${PROJECT_SOURCE_DIR}/build-aarch64")

add_test(NAME aarch64.build COMMAND "${PROJECT_SOURCE_DIR}/scripts/build-aarch64")
set_tests_properties(aarch64.build PROPERTIES FIXTURES_SETUP aarch64 PROCESSORS 2)

# The first has no `half` arithmetic and the second has. The others have SVE.
set(names cortex-a53 neoverse-n1 sve128 sve256 sve512)
set(cpus cortex-a53 neoverse-n1 max,sve128=on max,sve256=on a64fx)
set(targets cortex-a53 neoverse-n1 neoverse-v2:sve128 neoverse-v1:sve256 a64fx:sve512)
set(seed_ranges 0..20 20..40 40..50 50..60 60..70)
foreach(name cpu target seeds IN ZIP_LISTS names cpus targets seed_ranges)
  # qemu-user 7.2 aborts when the child of a process with threads starts one of its own.
  weft_add_client_test(aarch64.${name}.kernels "${emulate}" ${cpu} "${cross}/tests/runtime/runtime_tests"
    --gtest_filter=-LaunchTest.AForkedChildBuildsAndLaunches)
  set_tests_properties(aarch64.${name}.kernels PROPERTIES
    ENVIRONMENT "WEFT_COMPILER=$<TARGET_FILE:weftc>;WEFT_BUILD_OPTIONS=--target=aarch64:${target}")
  weft_add_client_test(aarch64.${name}.generator "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/tests/generator/fuzz"
    run ${seeds} --jobs 1 "--compiler='$<TARGET_FILE:weftc>' --target=aarch64:${target}"
    "--launcher='${emulate}' ${cpu} '${cross}/tests/generator/launch_image'")
  set_tests_properties(aarch64.${name}.kernels aarch64.${name}.generator PROPERTIES
    FIXTURES_REQUIRED aarch64 TIMEOUT 300)
endforeach()

weft_add_client_test(aarch64.images "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/images_test.py"
  "$<TARGET_FILE:weftc>")
set_tests_properties(aarch64.images PROPERTIES FIXTURES_REQUIRED aarch64)
