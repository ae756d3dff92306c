probate_add_component(smt
  SOURCES
    bounded_search.cpp certificate.cpp cube.cpp decider.cpp encoding.cpp liveness_hints.cpp liveness_monitor.cpp
    prover.cpp questions.cpp samples.cpp session.cpp smt_engine.cpp step_solver.cpp
  USES generators
  LIBRARIES PkgConfig::Z3 Threads::Threads)
