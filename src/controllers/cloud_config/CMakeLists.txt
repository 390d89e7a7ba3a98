davit_folder(cloud_config engine PkgConfig::re2)
