cmake_minimum_required(VERSION 3.22)
project(Probate VERSION 0.1.0 LANGUAGES CXX)

option(PROBATE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(PROBATE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# -O3 takes longer to build and checks no faster.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

include(cmake/Component.cmake)

add_subdirectory(language)
add_subdirectory(model)
add_subdirectory(properties)
add_subdirectory(search)
add_subdirectory(generators)
add_subdirectory(counterexamples)
add_subdirectory(check)
add_subdirectory(reports)
add_subdirectory(cluster)
add_subdirectory(cli)
