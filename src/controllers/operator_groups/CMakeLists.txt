davit_folder(operator_groups engine)
