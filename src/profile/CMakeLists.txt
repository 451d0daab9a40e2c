weft_add_compiler_library(weft_profile
  build_problems.cpp
  examine_kernel.cpp
  host_problems.cpp
  html.cpp
  json.cpp
  kernel_problems.cpp
  lanes.cpp
  machine_code.cpp
  profile.cpp
  roofline.cpp
  roofline_chart.cpp
  text.cpp
  wording.cpp)
target_link_libraries(weft_profile PUBLIC weft_compiler)
