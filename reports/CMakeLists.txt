probate_add_component(results COLD FOLDERS results wording)
probate_add_component(formats COLD FOLDERS formats saved BATCH 0 LIBRARIES nlohmann_json::nlohmann_json)
probate_embed(probate_formats formats/page/report.css reportCss)
probate_embed(probate_formats formats/page/report.js reportJs)
