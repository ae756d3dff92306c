probate_add_component(cluster
  SOURCES conformance.cpp recording.cpp script_system.cpp
  USES counterexamples
  LIBRARIES nlohmann_json::nlohmann_json)
