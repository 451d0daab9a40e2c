weft_add_compiler_library(weft_schedule
  choose_calls.cpp
  choose_jam.cpp
  choose_loop_widths.cpp
  choose_order.cpp
  choose_rows.cpp
  choose_widths.cpp
  costs.cpp
  explain_region.cpp
  propose_schedules.cpp)
target_link_libraries(weft_schedule PUBLIC weft_pipeline)
