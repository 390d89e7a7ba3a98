davit_folder(network access)
