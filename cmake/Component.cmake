function(probate_warn target)
  # Designated initialisers leave members at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees overlapping copies in std::string where there are none (GCC bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(PROBATE_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Gives a target the project's language level, warnings and sanitizers.
function(probate_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  probate_warn(${target})
  if(PROBATE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${PROBATE_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${PROBATE_SANITIZE})
  endif()
endfunction()

# For code whose speed does not matter, where optimising would only make the build longer.
function(probate_hardly_optimise target)
  if(PROBATE_SANITIZE)
    target_compile_options(${target} PRIVATE -O0)
  else()
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Compiles the sources of some folders, relative to the current one, into probate_core. A unity build reads a
# component's files together, BATCH at a time, so folders that use the same heavy headers share a component. Under a
# sanitizer, optimising more than doubles the time to compile, so a COLD one, which no search spends its time in, is not.
function(probate_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 component "COLD" "BATCH" "FOLDERS;LIBRARIES")
  list(TRANSFORM component_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${component_FOLDERS})
  add_library(probate_${name} OBJECT ${sources})
  probate_configure_target(probate_${name})
  if(component_COLD AND PROBATE_SANITIZE)
    target_compile_options(probate_${name} PRIVATE -O0)
  endif()
  if(DEFINED component_BATCH)
    set_target_properties(probate_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE ${component_BATCH})
  endif()
  target_link_libraries(probate_${name} PRIVATE fmt::fmt ${component_LIBRARIES})
  target_sources(probate_core PRIVATE $<TARGET_OBJECTS:probate_${name}>)
  target_link_libraries(probate_core PRIVATE ${component_LIBRARIES})
endfunction()

# Gives a target the header "embedded/FILE.h", with the file's text as a constant. It is written when CMake configures,
# so that linters find it without a build.
function(probate_embed target file constant)
  file(READ "${file}" text)
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT "embedded/${name}.h" @ONLY CONTENT [[
#pragma once

#include <string_view>

namespace probate {
inline constexpr std::string_view @constant@ = R"embedded(@text@)embedded";
}
]])
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
