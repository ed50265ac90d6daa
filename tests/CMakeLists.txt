pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE recover analysis net report PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# The real std::regex. Optimising or sanitising it would take longer than the test does.
add_library(regex_oracle STATIC support/regex_oracle.cpp)
target_compile_options(regex_oracle PRIVATE -O0 -std=c++17)
target_link_libraries(regex_syntax_test PRIVATE regex_oracle)
target_compile_definitions(regex_syntax_test PRIVATE MODELS="${PROJECT_SOURCE_DIR}/share/models")

# Every other folder holds end-to-end tests of one area.
file(GLOB scripts CONFIGURE_DEPENDS */test_*.py)
list(TRANSFORM scripts REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES scripts)
foreach(folder ${scripts})
    get_filename_component(name ${folder} NAME)
    add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m pytest -q -n auto -p no:cacheprovider ${folder})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "GIMLET=$<TARGET_FILE:gimlet>;GIMLET_SANITIZED=$<BOOL:${GIMLET_SANITIZE}>")
endforeach()
