probate_add_component(cluster FOLDERS client sandbox conformance replay BATCH 10
  LIBRARIES CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::HTTPLIB)
# It waits for a server, so optimising it would only make the build longer.
probate_hardly_optimise(probate_cluster)

# Of the audit, only the input sees simdjson, and with it an object's data.
probate_add_component(audit_input FOLDERS audit/input LIBRARIES simdjson::simdjson ZLIB::ZLIB)
probate_add_component(audit COLD FOLDERS audit audit/data audit/live audit/log audit/snapshot audit/starter BATCH 19
  LIBRARIES nlohmann_json::nlohmann_json)

probate_add_component(harness BATCH 18
  FOLDERS harness harness/gate harness/http harness/input harness/plane harness/processes harness/run harness/search
    harness/draft harness/match
  LIBRARIES nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::LIBEVENT)
target_include_directories(probate_harness SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
probate_hardly_optimise(probate_harness)
# Following a run on a model is a search, so this part is optimised.
probate_add_component(harness_model COLD FOLDERS harness/model LIBRARIES nlohmann_json::nlohmann_json)
