# probate-broken is Probate with one Kubernetes rule made wrong: the one that BROKEN_RULE names when it runs. It is built
# from edited copies of the rules, so the product has no such switch.

get_target_property(rule_sources probate_kubernetes SOURCES)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rule_sources})
set(rules "#include \"tests/broken_rules/is_broken.h\"\n")
foreach(path IN LISTS rule_sources)
  file(READ "${path}" text)
  string(APPEND rules "${text}")
endforeach()

function(break_rule name right wrong)
  string(FIND "${rules}" "${right}" first)
  string(FIND "${rules}" "${right}" last REVERSE)
  if(first EQUAL -1 OR NOT first EQUAL last)
    message(FATAL_ERROR "To break ${name}, this must stand once in model/kubernetes/: ${right}")
  endif()
  string(REPLACE "${right}" "(isBroken(\"${name}\") ? Expr(${wrong}) : Expr(${right}))" edited "${rules}")
  set(rules "${edited}" PARENT_SCOPE)
  add_test(NAME broken-rule.${name}
    COMMAND probate-broken conform --recorded designed.jsonl generated.jsonl mended.jsonl
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/recordings")
  set_tests_properties(broken-rule.${name} PROPERTIES
    ENVIRONMENT BROKEN_RULE=${name} PASS_REGULAR_EXPRESSION " [1-9][0-9]* unreachable" LABELS "broken-rule;slow")
endfunction()

break_rule(A3 "hasController && object[flag]" 0)
break_rule(A5 "copy.exists() && !copy[Part::Fresh]" 0)
break_rule(A6 "change.happened && equal(copy.name, name)" "accepted && equal(copy.name, name)")
break_rule(A8 "lock && !from[Part::Fresh]" "!from[Part::Fresh]")
break_rule(A11 "stored.terminating() && newFinalizer" 0)
break_rule(A13 "immutable && frozenPartChanges" 0)
break_rule(A14 "differ(*options.uid, stored.uid())" 0)
break_rule(A21 "options.lock && hasAny(stored, Part::Finalizer)" 0)
break_rule(S2 "anotherApplier_ || updaters_" anotherApplier_)
break_rule(S4 "nonZero(uid) && !stored.exists()" 0)
break_rule(S5 "prunes && hadAny" 0)
break_rule(G1 "(removed || startsWaiting) && depends" "startsWaiting && depends")
break_rule(G4 "added && unknown" 0)
break_rule(G9 "node.marked && !blocked && object.waiting()" "node.marked && object.waiting()")
break_rule(G11 "owners.anySolid && differ(object, owners.onlySolid)" 0)
break_rule(N6 "isProtected && !isMounted" isProtected)
break_rule(N1 "creates && store_.live(space).terminating()" 0)

file(GENERATE OUTPUT rules.cpp CONTENT "${rules}")
add_library(probate_broken_rules OBJECT "${CMAKE_CURRENT_BINARY_DIR}/rules.cpp")
probate_configure_target(probate_broken_rules)
target_compile_options(probate_broken_rules PRIVATE -O0)
set_target_properties(probate_broken_rules PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(probate_broken_rules PRIVATE fmt::fmt)

# The edited rules come first, so the linker never takes the real ones from their library.
add_executable(probate-broken $<TARGET_OBJECTS:probate_broken_rules> $<TARGET_OBJECTS:probate>)
probate_configure_target(probate-broken)
target_link_libraries(probate-broken PRIVATE $<TARGET_PROPERTY:probate,LINK_LIBRARIES>)
set_target_properties(probate-broken PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME broken-rule.none COMMAND probate-broken conform --recorded designed.jsonl generated.jsonl mended.jsonl
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/recordings")
set_tests_properties(broken-rule.none PROPERTIES LABELS "broken-rule;slow")
