probate_add_component(properties FOLDERS .)
