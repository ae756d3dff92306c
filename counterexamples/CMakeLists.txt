probate_add_component(counterexamples FOLDERS replay shrinking story trace LIBRARIES nlohmann_json::nlohmann_json)
