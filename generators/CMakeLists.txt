probate_add_component(generators
  SOURCES action_sequences.cpp random_engine.cpp
  USES properties
  LIBRARIES rapidcheck)
