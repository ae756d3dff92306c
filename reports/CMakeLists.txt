probate_add_component(reports
  SOURCES
    conclusion.cpp diagram.cpp entry.cpp evidence.cpp formats.cpp html_evidence.cpp html_page.cpp html_report.cpp
    json_output.cpp json_report.cpp junit_cases.cpp junit_report.cpp markdown_report.cpp markup.cpp matrix.cpp
    phrases.cpp sarif_report.cpp saved_results.cpp story_text.cpp stress_text.cpp style.cpp text_report.cpp
  USES check
  LIBRARIES nlohmann_json::nlohmann_json)
probate_embed(probate_reports page/report.css reportCss)
probate_embed(probate_reports page/report.js reportJs)

# The JSON library is most of the cost of compiling, so it is read once.
set_target_properties(probate_reports PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
