presil_test(session_test SOURCES codec_test.cpp findings_test.cpp shared_memory_test.cpp
            USES sim_session NEEDS product)
