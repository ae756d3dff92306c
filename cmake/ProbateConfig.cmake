include("${CMAKE_CURRENT_LIST_DIR}/ProbateTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ProbateAddTest.cmake")
