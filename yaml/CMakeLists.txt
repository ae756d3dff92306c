pkg_check_modules(FYAML REQUIRED IMPORTED_TARGET libfyaml)

probate_add_component(yaml SOURCES yaml_to_json.cpp USES language LIBRARIES PkgConfig::FYAML)
