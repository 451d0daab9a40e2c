weft_add_compiler_library(weft_analysis
  accesses.cpp
  control_plan.cpp
  costs.cpp
  item_function.cpp
  shape.cpp
  shape_analysis.cpp
  spin_loops.cpp)
