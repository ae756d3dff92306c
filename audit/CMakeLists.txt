find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

# Only the input sees simdjson, and with it an object's data.
probate_add_component(audit_data SOURCES data/finding.cpp data/time.cpp data/well_known.cpp USES reports)

probate_add_component(audit_input
  SOURCES
    input/byte_stream.cpp input/chatter.cpp input/document_reader.cpp input/input_file.cpp input/json_splitter.cpp
    input/json_value.cpp input/read_object.cpp input/read_request.cpp input/text_lines.cpp
  USES audit_data yaml
  LIBRARIES simdjson::simdjson ZLIB::ZLIB)

probate_add_component(audit
  SOURCES
    snapshot/collector_turn.cpp snapshot/forecast.cpp snapshot/ownerless_secrets.cpp snapshot/ownership.cpp
    snapshot/ownership_tree.cpp snapshot/reference_rules.cpp snapshot/snapshot.cpp snapshot/survey.cpp
    snapshot/terminating_rule.cpp snapshot/wait_graph.cpp
    log/blind_spots.cpp log/blocked_create_rule.cpp log/causal_order.cpp log/finalizer_rule.cpp log/history.cpp
    log/life.cpp log/loop_rule.cpp log/recreation_rule.cpp log/replacement_rule.cpp
    starter/identifiers.cpp starter/roles.cpp starter/selection.cpp starter/starter_model.cpp starter/trial.cpp
    report/audit_html.cpp report/audit_json.cpp report/audit_junit.cpp report/audit_markdown.cpp
    report/audit_report.cpp report/audit_sarif.cpp report/audit_text.cpp
    audit.cpp
  USES audit_input search
  LIBRARIES nlohmann_json::nlohmann_json)
set_target_properties(probate_audit PROPERTIES UNITY_BUILD_BATCH_SIZE 19)
