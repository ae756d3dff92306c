find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(broken_rules)

# A model is a test: `probate check` fails unless every verdict is the one that its `expect` lines give.
function(probate_add_model_test group path engine)
  cmake_parse_arguments(PARSE_ARGV 3 test "SLOW" "" "ARGUMENTS")
  cmake_path(GET path STEM model)
  set(name ${group}.${model}.${engine})
  if(PROBATE_SANITIZE AND engine STREQUAL "random" AND NOT test_SLOW)
    # A run takes many times as long there.
    list(APPEND test_ARGUMENTS --runs 1000)
  endif()
  add_test(NAME ${name} COMMAND probate check "${path}" --engine ${engine} --threads 1 ${test_ARGUMENTS})
  set_property(TEST ${name} PROPERTY LABELS ${group} ${engine})
  if(test_SLOW)
    set_property(TEST ${name} APPEND PROPERTY LABELS slow)
  endif()
  if(engine STREQUAL "smt")
    # Exit status 0 also allows a partial proof, and a run that Z3 did not find itself.
    set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION "not-found;a random walk found")
  endif()
endfunction()

file(GLOB litmus_models CONFIGURE_DEPENDS litmus/*.probate)
foreach(path IN LISTS litmus_models)
  probate_add_model_test(litmus "${path}" exhaustive)
  probate_add_model_test(litmus "${path}" random)
  probate_add_model_test(litmus "${path}" smt SLOW)
endforeach()

set(examples "${PROJECT_SOURCE_DIR}/examples")
foreach(engine exhaustive random smt)
  probate_add_model_test(example "${examples}/quickstart.probate" ${engine})
endforeach()
foreach(model percona kubeblocks cozystack)
  probate_add_model_test(example "${examples}/${model}.probate" exhaustive SLOW)
  # This one is quick enough for the sanitizers.
  probate_add_model_test(example-without-faults "${examples}/${model}.probate" exhaustive
    ARGUMENTS --set restarts=0 --set errors=0 --no-caveats)
  probate_add_model_test(example "${examples}/${model}.probate" random SLOW)
endforeach()
file(GLOB gallery_models CONFIGURE_DEPENDS "${examples}/gallery/*.probate")
foreach(path IN LISTS gallery_models)
  set(size "")
  if(path MATCHES "/(eso|vso|kong)-[^/]*$")
    set(size SLOW)
  endif()
  probate_add_model_test(gallery "${path}" exhaustive ${size})
  set(runs "")
  if(path MATCHES "/kong-[^/]*$")
    # One of its bugs takes a stale cache, a shuffle and two equal timestamps, which few runs have together.
    set(runs --runs 60000)
  endif()
  probate_add_model_test(gallery "${path}" random SLOW ARGUMENTS ${runs})
endforeach()
# A bug and a fix of each case. bench/run has Z3 decide every variant.
set(headline --property no-owned-secret-survives --property no-foreign-finalizer-removed)
probate_add_model_test(example "${examples}/percona.probate" smt SLOW
  ARGUMENTS ${headline} --set design=fix --set scenario=running-backup --set scenario=forced)
probate_add_model_test(example "${examples}/kubeblocks.probate" smt SLOW
  ARGUMENTS ${headline} --property converges --set design=pr --set design=contract --set scenario=sharding)
probate_add_model_test(example "${examples}/cozystack.probate" smt SLOW
  ARGUMENTS ${headline} --property sidecar-can-restart --set design=app-accumulate --set start=empty
    --set lag=0 --set restarts=0 --set errors=0)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp)
add_executable(probate_tests ${test_sources})
probate_configure_target(probate_tests)
# The tests' own code is quick anyway, and optimising it is a large part of the build.
target_compile_options(probate_tests PRIVATE -O0)
target_compile_definitions(probate_tests PRIVATE
  PROBATE_ROOT="${PROJECT_SOURCE_DIR}" PROBATE_PROGRAM="$<TARGET_FILE:probate>"
  PROBATE_BROKEN_PROGRAM="$<TARGET_FILE:probate-broken>")
target_link_libraries(probate_tests PRIVATE
  probate_core GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json PkgConfig::HTTPLIB PkgConfig::Z3 rapidcheck)
add_dependencies(probate_tests probate probate-broken)
set_target_properties(probate_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 18)
gtest_discover_tests(probate_tests TEST_FILTER "-*Property.*:*Slow.*:*Live.*" PROPERTIES LABELS unit DISCOVERY_TIMEOUT 60)
gtest_discover_tests(probate_tests TEST_FILTER "*Property.*" PROPERTIES LABELS property DISCOVERY_TIMEOUT 60)
gtest_discover_tests(probate_tests TEST_FILTER "*Slow.*" PROPERTIES LABELS slow DISCOVERY_TIMEOUT 60)

gtest_discover_tests(probate_tests TEST_FILTER "*Live.*-*HarnessLive.*"
  PROPERTIES LABELS live TIMEOUT 1200 DISCOVERY_TIMEOUT 60)
# Each has a control plane of its own, so fewer of them run at once.
gtest_discover_tests(probate_tests TEST_FILTER "*HarnessLive.*"
  PROPERTIES LABELS live PROCESSORS 2 TIMEOUT 1200 DISCOVERY_TIMEOUT 60)

add_test(NAME audit.live COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/audit_live.sh" $<TARGET_FILE:probate>)
set_tests_properties(audit.live PROPERTIES LABELS live TIMEOUT 600 SKIP_RETURN_CODE 77)

# The installed API, as tests/consumer uses it from outside.
add_executable(probate_api_tests consumer/api_test.cpp)
probate_warn(probate_api_tests)
target_compile_options(probate_api_tests PRIVATE -O0)
target_link_libraries(probate_api_tests PRIVATE Probate::api GTest::gmock GTest::gtest_main)
gtest_discover_tests(probate_api_tests WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/consumer" PROPERTIES LABELS unit)

add_test(NAME browser.report COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/browser/report_test.js" $<TARGET_FILE:probate>)
set_tests_properties(browser.report PROPERTIES LABELS "browser;slow" TIMEOUT 300)

add_test(NAME installation.go-test COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/go_test.sh" $<TARGET_FILE:probate>)
set_tests_properties(installation.go-test PROPERTIES LABELS "installation;slow")

foreach(way archive deb git without-tests)
  add_test(NAME installation.${way}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/installation.sh" ${way} "${PROJECT_BINARY_DIR}")
  set_tests_properties(installation.${way} PROPERTIES LABELS "installation;slow")
endforeach()
# It builds Probate again, so it starts first.
set_tests_properties(installation.git PROPERTIES COST 1000)
