davit_folder(access engine aws ocm)
