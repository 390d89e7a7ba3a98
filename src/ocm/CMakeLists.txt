davit_folder(ocm http)
