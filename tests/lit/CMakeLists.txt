find_program(LIT_PROGRAM NAMES lit llvm-lit lit.py
  HINTS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_INSTALL_PREFIX}/build/utils/lit" REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${LIT_PROGRAM}" --succinct --verbose --no-progress-bar "${CMAKE_CURRENT_BINARY_DIR}")
