probate_add_component(search
  SOURCES exhaustive.cpp expander.cpp expansion_crew.cpp fair_components.cpp lasso.cpp state_set.cpp
  USES properties
  LIBRARIES Threads::Threads)
