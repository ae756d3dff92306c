probate_add_component(export SOURCES promela.cpp smtlib.cpp USES smt)
