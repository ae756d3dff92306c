probate_add_component(base FOLDERS . LIBRARIES
  "${CCTZ_LIBRARY}" ICU::uc nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::FYAML simdjson::simdjson)
target_compile_definitions(probate_base PRIVATE PROBATE_VERSION="${PROJECT_VERSION}")
