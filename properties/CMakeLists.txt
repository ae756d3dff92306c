probate_add_component(properties COLD FOLDERS .)
