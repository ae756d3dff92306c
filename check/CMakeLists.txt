probate_add_component(check
  SOURCES
    attempt.cpp check_model.cpp check_variant.cpp compare_engines.cpp provenance.cpp replay_trace.cpp request.cpp
    results.cpp shards.cpp stress.cpp warnings.cpp
  USES counterexamples
  LIBRARIES OpenSSL::Crypto Threads::Threads)
target_compile_definitions(probate_check PRIVATE PROBATE_VERSION="${PROJECT_VERSION}")
