probate_add_component(reports
  SOURCES json_report.cpp matrix.cpp phrases.cpp story_text.cpp style.cpp text_report.cpp
  USES check
  LIBRARIES nlohmann_json::nlohmann_json)
