gapscope_add_folders()
