# A project of somebody else's, which tests/installation.sh builds outside the checkout.
cmake_minimum_required(VERSION 3.22)
project(Operator LANGUAGES CXX)
include(CTest)

if(PROBATE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Probate GIT_REPOSITORY "${PROBATE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Probate)
else()
  find_package(Probate REQUIRED)
endif()

probate_add_test(operator.probate)
probate_add_test(operator.probate ENGINE smt SET design=owned PROPERTY no-owned-secret-survives)
probate_add_test(operator.probate NAME broken SET keepOwner=false)
set_tests_properties(broken PROPERTIES WILL_FAIL ON)

find_package(GTest REQUIRED)
add_executable(api_test api_test.cpp)
target_link_libraries(api_test PRIVATE Probate::api GTest::gmock GTest::gtest_main)
add_test(NAME api COMMAND api_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
