presil_library(host_mlu_cnnl OBJECT SOURCES handles.cpp moves.cpp operator_descriptors.cpp
               tensors.cpp unsupported.cpp
               USES host_mlu_cnrt)
