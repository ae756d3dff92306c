probate_add_component(check
  SOURCES attempt.cpp check_model.cpp check_variant.cpp compare_engines.cpp replay_trace.cpp warnings.cpp
  USES counterexamples
  LIBRARIES Threads::Threads)
