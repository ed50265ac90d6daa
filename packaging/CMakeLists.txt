add_custom_command(OUTPUT gimlet.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:gimlet> gimlet.1
    DEPENDS gimlet manual.sh VERBATIM)
add_custom_target(manual ALL DEPENDS gimlet.1)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gimlet.1 DESTINATION share/man/man1)
install(FILES gimlet.bash DESTINATION share/bash-completion/completions RENAME gimlet)
install(FILES ../README.md DESTINATION share/doc/gimlet)
install(DIRECTORY ../examples DESTINATION share/doc/gimlet)
install(DIRECTORY ../docs/pictures DESTINATION share/doc/gimlet/docs)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/docs)
foreach(page ${pages})
    add_custom_command(OUTPUT ${page}
        COMMAND sed -E -f ${CMAKE_CURRENT_SOURCE_DIR}/links.sed ${PROJECT_SOURCE_DIR}/${page} > ${page}
        DEPENDS links.sed ${PROJECT_SOURCE_DIR}/${page} VERBATIM)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION share/doc/gimlet/docs)
endforeach()
add_custom_target(pages ALL DEPENDS ${pages})
