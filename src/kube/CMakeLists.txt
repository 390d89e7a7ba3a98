davit_folder(kube http)
