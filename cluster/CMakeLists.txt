find_package(CURL 7.77 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

probate_add_component(cluster
  SOURCES
    client/api_client.cpp client/base64.cpp client/exec_plugin.cpp client/kubeconfig.cpp client/transport.cpp
    scene/removal.cpp scene/scene.cpp scene/scene_object.cpp scene/settler.cpp
    conformance.cpp recording.cpp recording_text.cpp script_system.cpp
    live/casting.cpp live/live_conformance.cpp live/live_replay.cpp live/script_generator.cpp live/script_runner.cpp
    live/stand_in.cpp
  USES counterexamples yaml
  LIBRARIES CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto rapidcheck Threads::Threads)
set_target_properties(probate_cluster PROPERTIES UNITY_BUILD_BATCH_SIZE 10)
# It waits for a server, so optimising it would only make the build longer.
target_compile_options(probate_cluster PRIVATE $<$<CONFIG:Release>:-O1>)
