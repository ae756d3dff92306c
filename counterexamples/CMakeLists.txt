probate_add_component(counterexamples COLD FOLDERS replay shrinking story trace LIBRARIES nlohmann_json::nlohmann_json)
