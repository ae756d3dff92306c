find_package(GTest REQUIRED)
include(GoogleTest)

# A model is a test: `probate check` fails unless every verdict is the one that its `expect` lines give.
function(probate_add_model_tests group directory)
  cmake_parse_arguments(PARSE_ARGV 2 models "" "" "SLOW")
  file(GLOB paths CONFIGURE_DEPENDS "${directory}/*.probate")
  foreach(path IN LISTS paths)
    cmake_path(GET path STEM name)
    foreach(engine exhaustive random)
      add_test(NAME ${group}.${name}.${engine} COMMAND probate check "${path}" --engine ${engine} --threads 1)
      set(labels ${group} ${engine})
      if("${name}.${engine}" IN_LIST models_SLOW)
        list(APPEND labels slow)
      endif()
      set_tests_properties(${group}.${name}.${engine} PROPERTIES LABELS "${labels}")
    endforeach()
  endforeach()
endfunction()

probate_add_model_tests(example "${PROJECT_SOURCE_DIR}/examples" SLOW percona.random kubeblocks.random)
probate_add_model_tests(litmus "${CMAKE_CURRENT_SOURCE_DIR}/litmus")

add_executable(probate_tests
  support/checking.cpp support/generated_models.cpp support/process.cpp
  unit/command_line_test.cpp unit/conformance_test.cpp unit/diagnostics_test.cpp unit/docs_test.cpp
  unit/engines_test.cpp unit/expr_test.cpp unit/fairness_test.cpp unit/limits_test.cpp unit/report_test.cpp
  unit/story_test.cpp unit/trace_test.cpp)
probate_configure_target(probate_tests)
# The tests' own code is quick anyway, and optimising it is a large part of the build.
target_compile_options(probate_tests PRIVATE -O0)
target_compile_definitions(probate_tests PRIVATE
  PROBATE_ROOT="${PROJECT_SOURCE_DIR}" PROBATE_PROGRAM="$<TARGET_FILE:probate>")
target_link_libraries(probate_tests PRIVATE
  probate_cluster probate_generators probate_reports probate_search
  GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json rapidcheck)
add_dependencies(probate_tests probate)
set_target_properties(probate_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
gtest_discover_tests(probate_tests TEST_FILTER "-*Property.*:*Slow.*" PROPERTIES LABELS unit DISCOVERY_TIMEOUT 60)
gtest_discover_tests(probate_tests TEST_FILTER "*Property.*" PROPERTIES LABELS property DISCOVERY_TIMEOUT 60)
gtest_discover_tests(probate_tests TEST_FILTER "*Slow.*" PROPERTIES LABELS slow DISCOVERY_TIMEOUT 60)
