add_executable(probate
  check_command.cpp cluster_options.cpp conform_command.cpp export_command.cpp files.cpp machine.cpp main.cpp options.cpp
  progress.cpp replay_command.cpp)
probate_configure_target(probate)
target_compile_definitions(probate PRIVATE PROBATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(probate PRIVATE
  probate_cluster probate_export probate_reports probate_search CLI11::CLI11 Threads::Threads)
