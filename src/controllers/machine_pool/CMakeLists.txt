davit_folder(machine_pool access)
