probate_add_component(language
  SOURCES
    check_calls.cpp check_declarations.cpp check_effects.cpp check_expressions.cpp check_members.cpp
    check_statements.cpp comments.cpp diagnostic.cpp hints.cpp lexer.cpp model_file.cpp parse_declarations.cpp
    parse_expressions.cpp parse_statements.cpp source.cpp text.cpp token_stream.cpp types.cpp)
