probate_add_component(search
  SOURCES exhaustive.cpp fair_components.cpp lasso.cpp state_graph.cpp state_set.cpp
  USES properties)
