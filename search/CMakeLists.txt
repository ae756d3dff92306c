probate_add_component(search
  SOURCES
    automorphism.cpp breadth_first.cpp exhaustive.cpp expander.cpp expansion_crew.cpp fair_components.cpp lasso.cpp
    lift.cpp normal_forms.cpp retrace.cpp state_set.cpp symmetry.cpp
  USES properties
  LIBRARIES Threads::Threads)
# The loops over a state's words are unrolled only at this level.
target_compile_options(probate_search PRIVATE $<$<CONFIG:Release>:-O3>)
