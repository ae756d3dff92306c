probate_add_component(generators FOLDERS runs scripts LIBRARIES rapidcheck)
