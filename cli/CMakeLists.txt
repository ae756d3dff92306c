file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(probate ${sources})
add_executable(Probate::probate ALIAS probate)
probate_configure_target(probate)
probate_embed(probate starter.probate starterModel)
probate_embed(probate probate_test.go goTestTemplate)
target_link_libraries(probate PRIVATE probate_core CLI11::CLI11)
# CLI11 is most of the cost of compiling, so it is read once, and hardly optimised.
probate_hardly_optimise(probate)
set_target_properties(probate PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(api)
