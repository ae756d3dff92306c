probate_add_component(language
  SOURCES
    check_calls.cpp check_declarations.cpp check_effects.cpp check_expressions.cpp check_helpers.cpp
    check_members.cpp check_statements.cpp comments.cpp diagnostic.cpp hints.cpp imports.cpp lexer.cpp model_file.cpp
    parse_declarations.cpp parse_expressions.cpp parse_statements.cpp source.cpp text.cpp token_stream.cpp types.cpp)
probate_embed(probate_language "${CMAKE_CURRENT_SOURCE_DIR}/library/pods.probate" podsLibrary)
probate_embed(probate_language "${CMAKE_CURRENT_SOURCE_DIR}/library/scheduler.probate" schedulerLibrary)
