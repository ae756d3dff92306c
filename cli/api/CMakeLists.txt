# The installed library. It stands alone, with fmt compiled in, so that its users need no other package.
add_library(probate_api STATIC check.cpp ../../base/process.cpp ../../base/text.cpp)
add_library(Probate::api ALIAS probate_api)
probate_warn(probate_api)
set_target_properties(probate_api PROPERTIES
  OUTPUT_NAME probate EXPORT_NAME api CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
target_compile_features(probate_api INTERFACE cxx_std_17)
target_include_directories(probate_api
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>
  PRIVATE "${PROJECT_SOURCE_DIR}"
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(probate_api
  PRIVATE FMT_HEADER_ONLY
  INTERFACE PROBATE_EXECUTABLE="$<TARGET_FILE:Probate::probate>")
# It only waits for the program, so it is not worth optimising.
target_compile_options(probate_api PRIVATE -O0)
add_dependencies(probate_api probate)
