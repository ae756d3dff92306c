# probate-broken is Probate with one Kubernetes rule made wrong: the one that BROKEN_RULE names when it runs. Each is an
# `isBroken` in model/kubernetes/, which is compiled a second time here, so the product has no such switch.

# With no rule broken, the same recordings have nothing unreachable.
function(probate_add_broken_rule_tests group)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "RULES;RECORDINGS")
  foreach(name IN ITEMS ${group} ${test_RULES})
    add_test(NAME broken-rule.${name} COMMAND probate-broken conform --recorded ${test_RECORDINGS}
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/recordings")
    set_tests_properties(broken-rule.${name} PROPERTIES LABELS "broken-rule;slow")
  endforeach()
  foreach(name IN LISTS test_RULES)
    set_tests_properties(broken-rule.${name} PROPERTIES
      ENVIRONMENT BROKEN_RULE=${name} PASS_REGULAR_EXPRESSION " [1-9][0-9]* unreachable")
  endforeach()
endfunction()

probate_add_broken_rule_tests(none RULES A3 A5 A6 A8 A11 A13 A14 A21 S2 S4 S5 G1 G4 G9 G11 N6 N1
  RECORDINGS designed.jsonl generated.jsonl mended.jsonl)
probate_add_broken_rule_tests(none-of-R RULES R1 R2 R6 R7 RECORDINGS concurrent.jsonl definitions.jsonl pods.jsonl)

get_target_property(rule_sources probate_kubernetes SOURCES)
add_library(probate_broken_rules OBJECT ${rule_sources})
target_compile_definitions(probate_broken_rules PRIVATE PROBATE_BROKEN_RULES)
probate_configure_target(probate_broken_rules)
target_compile_options(probate_broken_rules PRIVATE -O0)
set_target_properties(probate_broken_rules PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(probate_broken_rules PRIVATE fmt::fmt)

# These rules come first, so the linker never takes the real ones from their library.
add_executable(probate-broken is_broken.cpp $<TARGET_OBJECTS:probate_broken_rules> $<TARGET_OBJECTS:probate>)
probate_configure_target(probate-broken)
target_compile_definitions(probate-broken PRIVATE PROBATE_BROKEN_RULES)
target_link_libraries(probate-broken PRIVATE $<TARGET_PROPERTY:probate,LINK_LIBRARIES>)
