probate_add_component(properties
  SOURCES built_in.cpp declared.cpp limits.cpp problem.cpp rerun.cpp run_monitor.cpp vacuity.cpp verdict.cpp
  USES outline)
