presil_library(models_mlu_isa
  SOURCES builtin.cpp builtin_table.cpp builtin_table_convert.cpp builtin_table_library.cpp
          builtin_table_scalar.cpp builtin_table_tensor.cpp builtin_table_vector.cpp
  USES fmt::fmt)
