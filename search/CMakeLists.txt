probate_add_component(search
  SOURCES exhaustive.cpp expander.cpp expansion_crew.cpp fair_components.cpp lasso.cpp state_set.cpp
  USES properties
  LIBRARIES Threads::Threads)
# The loops over a state's words are unrolled only at this level.
target_compile_options(probate_search PRIVATE $<$<CONFIG:Release>:-O3>)
