add_executable(probate
  audit_command.cpp check_command.cpp cluster_options.cpp completion.cpp conform_command.cpp export_command.cpp
  files.cpp help.cpp help_commands.cpp init_command.cpp machine.cpp main.cpp options.cpp progress.cpp publishing.cpp
  replay_command.cpp report_command.cpp)
add_executable(Probate::probate ALIAS probate)
probate_configure_target(probate)
probate_embed(probate starter.probate starterModel)
target_link_libraries(probate PRIVATE
  probate_audit probate_cluster probate_export probate_reports probate_search CLI11::CLI11 Threads::Threads)

# CLI11 is most of the cost of compiling, so it is read once.
set_target_properties(probate PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
