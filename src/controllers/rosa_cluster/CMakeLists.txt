davit_folder(rosa_cluster access)
