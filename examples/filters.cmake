matc_add_program(stream TEST_ON host simulator gpu)
