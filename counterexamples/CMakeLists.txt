probate_add_component(counterexamples
  SOURCES json_input.cpp minimise.cpp moment.cpp object_text.cpp prompt_run.cpp replay.cpp step_text.cpp story.cpp summary.cpp trace.cpp trace_file.cpp
  USES properties
  LIBRARIES nlohmann_json::nlohmann_json)
