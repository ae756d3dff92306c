probate_add_component(check COLD FOLDERS .)
probate_add_component(exhaustive FOLDERS exhaustive)
# The loops over a state's words are unrolled only at this level.
target_compile_options(probate_exhaustive PRIVATE $<$<CONFIG:Release>:-O3>)
probate_add_component(symbolic FOLDERS symbolic)
probate_add_component(smt COLD FOLDERS smt LIBRARIES PkgConfig::Z3)
probate_add_component(export COLD FOLDERS export LIBRARIES PkgConfig::Z3)
