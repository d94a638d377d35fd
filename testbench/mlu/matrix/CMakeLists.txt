mlu_program(matrices --bang-mlu-arch=mtp_270 --bang-mlu-arch=mtp_592)
mlu_program(course)
presil_test(mlu_matrix_test SOURCES matrix_test.cpp NEEDS presil mlu_program_course mlu_program_matrices)
