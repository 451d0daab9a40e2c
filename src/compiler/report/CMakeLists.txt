weft_add_compiler_library(weft_report
  assembly.cpp
  causes.cpp
  channel_graph.cpp
  channel_run.cpp
  decisions.cpp
  diff.cpp
  draw_graph.cpp
  explain_design.cpp
  hardware_text.cpp
  html.cpp
  json.cpp
  listing.cpp
  page.cpp
  sources.cpp
  text.cpp)
weft_embed_text(weft_report page.css)
weft_embed_text(weft_report page.js)
target_link_libraries(weft_report PUBLIC weft_common)
