probate_add_component(base FOLDERS . LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::FYAML)
target_compile_definitions(probate_base PRIVATE PROBATE_VERSION="${PROJECT_VERSION}")
