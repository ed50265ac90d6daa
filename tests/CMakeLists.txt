pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE recover analysis net report PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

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
