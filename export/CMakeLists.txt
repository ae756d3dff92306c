probate_add_component(export SOURCES smtlib.cpp USES smt)
