davit_folder(role_config access)
