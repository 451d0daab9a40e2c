weft_add_compiler_library(weft_analysis
  accesses.cpp
  checks.cpp
  column_walks.cpp
  control_plan.cpp
  explain_access.cpp
  gathered_sums.cpp
  item_function.cpp
  jam.cpp
  loop_progress.cpp
  loop_split.cpp
  routines.cpp
  row_walks.cpp
  shape.cpp
  shape_analysis.cpp
  spin_loops.cpp
  variants.cpp)
target_link_libraries(weft_analysis PUBLIC weft_report)
