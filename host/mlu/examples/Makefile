# A build as it is written for the vendor's toolkit.
NEUWARE_HOME ?= /usr/local/neuware

vector_add: main.cpp vector_add.o
	$(CXX) -I"$(NEUWARE_HOME)/include" $^ -o $@ -L"$(NEUWARE_HOME)/lib64" -lcnrt

vector_add.o: vector_add.mlu vector_add.h
	cncc --bang-mlu-arch=mtp_372 -O3 -c $< -o $@
